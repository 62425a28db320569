title: Pay audit
subtitle: Nine-month salaries at one US college, 2008 to 2009
template: brief
cases: faculty members
data: ../examples/salaries.csv

variables:
  salary: {unit: USD}
  sex: {reference: Male, groups: {Male: men, Female: women}}
  rank: {order: [AsstProf, AssocProf, Prof], levels: {AsstProf: assistant, AssocProf: associate, Prof: full}}
  field: {levels: {A: theoretical, B: applied}}
  since_phd: {label: time since the PhD, unit: year}
  service: {label: length of service, unit: year}

models:
  - name: pay
    formula: log(salary) ~ sex + rank + field + since_phd + service
    focus: sex
    what_if:
      - {name: Closing the gap, rows: sex == 'Female', set: {sex: Male}, label: their yearly pay}
