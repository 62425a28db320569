title: Contraception in town and country
subtitle: A mixed logit model of the 1988 Bangladesh Fertility Survey
cases: women
data: ../examples/contraception.csv

variables:
  use: {label: contraceptive use}
  urban: {label: place of residence, groups: {N: rural women, Y: urban women}}
  age: {label: centered age, unit: year}
  livch: {label: number of living children}

models:
  - title: Districts
    formula: use ~ urban + age + I(age^2) + livch + (1 | district)
    family: logit
    focus: [urban, livch]
