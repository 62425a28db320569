title: Rectal indomethacin and pancreatitis after ERCP
subtitle: A reanalysis of a randomised, placebo-controlled trial
style: medical
cases: patients
data: ../examples/indo_rct.csv

variables:
  outcome: {label: pancreatitis}
  rx:
    label: trial arm
    reference: placebo
    levels: {placebo: placebo, indomethacin: indomethacin}
    groups: {placebo: patients given placebo, indomethacin: patients given indomethacin}
  age: {unit: year}
  gender: {label: sex, reference: male, groups: {male: men, female: women}}
  risk: {label: baseline risk score, unit: point}
  sod: {label: sphincter dysfunction}
  pep: {label: earlier pancreatitis after ERCP}
  pdstent: {label: a pancreatic stent}
  train: {label: trainee involvement}

describe: {by: rx, variables: [age, gender, risk, sod, pep, pdstent, train]}

models:
  - title: Adjusted
    formula: outcome ~ rx + risk + age + gender
    family: poisson
    focus: rx
    causal: Patients were assigned to the two arms at random
    sensitivity: false
    subgroups: [gender, sod, pep, pdstent]
