title: Three kinds of interaction in hourly wages
cases: workers
data: ../examples/cps1985.csv

variables:
  wage: {label: hourly wage, unit: USD}
  education: {label: schooling, unit: year, at: [8, 12, 16]}
  experience: {unit: year, at: [5, 20, 40]}
  gender: {reference: male, groups: {male: men, female: women}}
  married: {label: marital status, levels: {"yes": married, "no": unmarried}}
  sector: {reference: other}

models:
  - title: Number by number
    formula: wage ~ education * experience
    se: HC3
    role: main
  - title: Number by category
    formula: wage ~ education * sector
    se: HC3
    role: main
  - title: Binary by binary
    formula: wage ~ gender * married
    se: HC3
    role: main
