title: Europe and the vote
subtitle: A multinomial logit model of the British Election Panel Study, 1997 to 2001
cases: voters
data: ../examples/beps.csv

variables:
  vote: {label: choice of party}
  Europe: {label: Euroscepticism, unit: point}
  age: {unit: year}
  gender: {groups: {female: women, male: men}}

models:
  - title: Vote
    formula: vote ~ Europe + age + gender
    family: multinomial
    focus: [Europe, age]
