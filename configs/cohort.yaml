title: Quitting smoking, weight gain and death
subtitle: The NHANES I Epidemiologic Follow-up Study
style: medical
cases: smokers
multiplicity: holm
data:
  path: ../examples/nhefs.csv
  filter: not missing(wt82_71)
  derive:
    age_group: cut(age, breaks = c(25, 40, 55, 75), right = FALSE)

variables:
  qsmk: {label: quitting, groups: {0: continuing smokers, 1: quitters}}
  wt82_71: {label: weight gain, unit: kg}
  death: {label: death by 1992}
  age: {unit: year}
  age_group: {label: age group}
  sex: {groups: {0: men, 1: women}}
  race: {levels: {0: white, 1: black or other}}
  education:
    levels: {1: 8th grade or less, 2: high school dropout, 3: high school, 4: college dropout, 5: college or more}
  smokeintensity: {label: cigarettes per day, unit: cigarette}
  wt71: {label: weight in 1971, unit: kg}

describe: {by: qsmk, variables: [age, sex, race, education, smokeintensity, wt71, cholesterol]}

models:
  - title: Adjusted
    formula: wt82_71 ~ qsmk + age + I(age^2) + sex + race + education + smokeintensity + wt71
    se: HC3
    focus: qsmk
    subgroups: [sex, age_group]
  - title: Adjusted
    formula: death ~ qsmk + age + I(age^2) + sex + race + education + smokeintensity + wt71
    family: logit
    focus: qsmk
