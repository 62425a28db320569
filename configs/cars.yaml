title: Fuel economy, weight and transmission
cases: cars
data: ../examples/mtcars.csv

variables:
  mpg: {label: fuel economy, unit: mpg}
  wt: {label: weight, unit: 1000 lb}
  am: {label: transmission, groups: {0: automatics, 1: manuals}}

models:
  - formula: mpg ~ wt * am
    predict:
      - {wt: 2.6, am: 1}
      - {wt: 3.6, am: 0}
      - {wt: 2, am: 0}
