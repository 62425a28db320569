title: Mortgage denials in Boston
cases: applications
data:
  path: ../examples/hmda.csv
  filter: pirat < 1

variables:
  deny: {label: denial}
  pirat: {label: payment-to-income ratio, step: 0.1}
  lvrat: {label: loan-to-value ratio, percent: 10}
  selfemp: {label: employment, groups: {"yes": the self-employed, "no": other applicants}}

models:
  - name: linear
    title: Linear probability
    role: check
    formula: deny ~ pirat + log(lvrat) + selfemp
  - name: logit
    title: Logit
    formula: deny ~ pirat + log(lvrat) + selfemp
    family: logit
    role: main
    predict:
      - {pirat: 0.3, lvrat: 0.8}
      - {pirat: 0.45, lvrat: 0.95}
