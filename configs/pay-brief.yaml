title: What goes with higher pay
subtitle: A brief on hourly wages in the 1985 Current Population Survey
template: brief
cases: workers
brand:
  logo: ../examples/logo.svg
  colors: ["#12404f", "#c8552b"]
  footer: An example brief on public data
data: ../examples/cps1985.csv

variables:
  wage: {label: hourly pay, unit: USD}
  education: {label: schooling, unit: year}
  experience: {unit: year}
  gender: {reference: male, groups: {male: men, female: women}}
  union: {label: union membership, groups: {"yes": union members, "no": non-members}}
  region: {groups: {south: workers in the South, other: workers elsewhere}}

commentary: |
  The gap between women and men, **{{ gender.size }}**, remains when like is compared with like.
  It is the finding that we would look into first.

models:
  - formula: log(wage) ~ education + experience + I(experience^2) + gender + union + region
    se: HC1
    predict:
      - {name: School leaver, education: 12, experience: 2}
      - {name: New graduate, education: 16, experience: 2}
      - {name: Senior graduate, education: 16, experience: 25}
