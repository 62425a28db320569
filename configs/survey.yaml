title: High cholesterol among US adults
subtitle: The National Health and Nutrition Examination Survey, 2009 to 2010
cases: people
data:
  path: ../examples/nhanes.csv
  survey: {weights: WTMEC2YR, strata: SDMVSTRA, clusters: SDMVPSU}
  filter: agecat != '(0,19]'

variables:
  HI_CHOL: {label: high cholesterol}
  WTMEC2YR: {label: examination weight}
  RIAGENDR: {label: sex, groups: {1: men, 2: women}}
  race: {levels: {1: Hispanic, 2: white, 3: black, 4: other}, reference: 2}
  agecat:
    label: age group
    levels: {"(0,19]": under 20, "(19,39]": 20 to 39, "(39,59]": 40 to 59, "(59,Inf]": 60 and over}

models:
  - title: Adults
    formula: HI_CHOL ~ RIAGENDR + agecat + race
    family: logit
    impute: 20
    focus: [RIAGENDR, agecat]
