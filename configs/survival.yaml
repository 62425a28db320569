title: Chemotherapy after surgery for colon cancer
subtitle: A Cox model of a randomised trial
style: medical
cases: patients
data: ../examples/colon.csv

variables:
  status: {label: death}
  time: {label: time since entry, unit: day, at: [365, 1095, 1825]}
  rx:
    label: treatment
    reference: Obs
    levels: {Obs: observation, Lev: levamisole, Lev+5FU: levamisole with fluorouracil}
  age: {unit: year}
  node4: {label: number of positive lymph nodes, levels: {0: four or fewer, 1: more than four}}

models:
  - title: Adjusted
    formula: Surv(time, status) ~ rx + age + node4
    family: cox
    focus: rx
    causal: Patients were assigned to the three arms at random
    sensitivity: false
