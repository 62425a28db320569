title: Writing scores in levels and logs
cases: students
style: apa
paper: letter
standardized: true
data: ../examples/hsb2.csv

variables:
  write: {label: writing score, unit: point}
  read: {label: reading score, unit: point, step: 10, percent: 10}
  math: {label: maths score, unit: point, step: 10, percent: 10}
  female: {label: gender, groups: {0: boys, 1: girls}}

models:
  - {title: The mean alone, formula: write ~ 1}
  - {title: Level–level, formula: write ~ read}
  - {title: Level–log, formula: write ~ female + log(read), detail: true}
  - {title: Log–level, formula: log(write) ~ female + read, detail: true}
  - {title: Log–log, formula: log(write) ~ female + read + log(math), detail: true}
