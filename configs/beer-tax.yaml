title: Beer taxes and road deaths
subtitle: The 48 contiguous US states, 1982 to 1988
cases: state-years
style: aea
paper: letter
prefix: A
data:
  path: ../examples/fatalities.csv
  derive: {rate: fatal / pop * 10000}

variables:
  rate: {label: road death rate, unit: "death per 10,000"}
  fatal: {label: road deaths}
  pop: {label: population}
  beertax: {label: beer tax per case, unit: USD}
  unemp: {label: unemployment, unit: "%"}
  income: {label: income per head, unit: USD, percent: 10}

commentary: |
  Across states, a beer tax one dollar higher goes with a death rate {{ pooled.beertax.size }}
  {{ pooled.beertax.direction }}. Within states it is {{ state.beertax.size }} {{ state.beertax.direction }}.
  States that tax beer heavily differ from the rest in many lasting ways, so the models with state fixed effects
  are the more credible. Once the years are allowed for too, the estimate is much the same but less certain.

models:
  - name: pooled
    title: Pooled
    formula: rate ~ beertax
    se: {cluster: state}
  - name: state
    title: State fixed effects
    formula: rate ~ beertax
    absorb: [state]
    se: {cluster: state}
  - name: two-way
    title: State and year fixed effects
    role: main
    formula: rate ~ beertax
    absorb: [state, year]
    se: {cluster: state}
  - name: economy
    title: Controlling for the economy
    formula: rate ~ beertax + unemp + log(income)
    focus: [beertax]
    absorb: [state, year]
    se: {cluster: state}
