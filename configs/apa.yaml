title: Self-reported SAT and ACT scores
subtitle: A hierarchical regression with a test of moderation
style: apa
standardized: true
cases: participants
data:
  path: ../examples/satact.csv
  filter: not missing(SATQ)
  derive: {SATV: SATV / 100, SATQ: SATQ / 100}

variables:
  ACT: {label: ACT score, unit: point}
  SATV: {label: verbal SAT score, unit: 100 points}
  SATQ: {label: quantitative SAT score, unit: 100 points}
  age: {unit: year}
  gender: {groups: {1: men, 2: women}}

models:
  - title: Background
    formula: ACT ~ age + gender
  - title: SAT scores
    formula: ACT ~ age + gender + center(SATV) + center(SATQ)
  - title: Interaction
    formula: ACT ~ age + gender + center(SATV) * center(SATQ)
    focus: [SATV, SATQ]
