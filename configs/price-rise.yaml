title: What a 5% price rise would mean
subtitle: Cigarette sales in 46 US states, 1963 to 1992
template: brief
cases: state-years
data:
  path: ../examples/cigarettes.csv
  derive: {real_price: price / cpi * 100, real_income: income / cpi * 100}

variables:
  packs: {label: sales, unit: 1000000 pack}
  price: {unit: USD}
  real_price: {label: real price, unit: USD, percent: 5}

models:
  - name: demand
    formula: log(packs) ~ log(real_price) + log(real_income) + log(population)
    absorb: [state, year]
    se: {cluster: state}
    focus: real_price
    what_if:
      - {name: Volume, rows: year == 1992, set: {price: price * 1.05}}
      - {name: Revenue, rows: year == 1992, set: {price: price * 1.05}, worth: price, label: revenue, unit: 1000000 USD}
