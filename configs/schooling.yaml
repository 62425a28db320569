title: The return to schooling
subtitle: Card's (1995) use of a nearby college as an instrument
style: aea
cases: men
data: ../examples/card.csv

variables:
  wage: {label: hourly wage, unit: cent}
  educ: {label: schooling, unit: year}
  exper: {label: experience, unit: year}
  black: {label: race, groups: {0: non-black men, 1: black men}}
  south: {label: region, groups: {0: men outside the South, 1: men in the South}}
  smsa: {label: residence, groups: {0: men outside cities, 1: men in cities}}
  nearc4: {label: a four-year college nearby}
  nearc2: {label: a two-year college nearby}
  IQ: {unit: point}
  weight: {label: sampling weight}

models:
  - name: simple
    title: Experience only
    formula: log(wage) ~ educ + exper + I(exper^2)
    se: HC1
  - name: ols
    title: All controls
    formula: &full log(wage) ~ educ + exper + I(exper^2) + black + south + smsa
    se: HC1
    focus: educ
  - name: iv
    title: College nearby
    role: main
    formula: *full
    instruments: {educ: nearc4}
    se: HC1
  - {name: both, title: Both colleges, formula: *full, instruments: {educ: [nearc4, nearc2]}, se: HC1}
  - name: ability
    title: With IQ
    formula: log(wage) ~ educ + exper + I(exper^2) + black + south + smsa + IQ
    instruments: {educ: nearc4}
    se: HC1
  - {name: weighted, title: Weighted, formula: *full, instruments: {educ: nearc4}, weights: weight}
  - name: southern
    title: South
    formula: &regional log(wage) ~ educ + exper + I(exper^2) + black + smsa
    instruments: {educ: nearc4}
    filter: south == 1
    se: HC1
  - {name: others, title: Elsewhere, formula: *regional, instruments: {educ: nearc4}, filter: south == 0, se: HC1}

tables:
  - caption: Least squares and instrumented estimates of the return to schooling
    models: [simple, ols, iv, both, ability, weighted, southern, others]
    rows: educ
    controls: {Experience: exper, Race and place: [black, south, smsa]}
    statistics: [observations, first_stage]
