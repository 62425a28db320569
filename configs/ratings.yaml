title: Does the government do too little about poverty?
subtitle: An ordered logit model of the World Values Survey, 1995 to 1997
cases: respondents
data: ../examples/wvs.csv

variables:
  poverty: {label: view of government action, order: [Too Little, About Right, Too Much]}
  gender: {groups: {female: women, male: men}}
  degree: {label: having a degree}
  age: {unit: year}

models:
  - title: Ratings
    formula: poverty ~ gender + age + degree + country
    family: ordered_logit
    focus: [gender, age]
