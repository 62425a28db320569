title: Which customers are likely to leave
subtitle: Artificial data on a telephone company
template: brief
cases: customers
data: ../examples/customers.csv

variables:
  left: {label: churn}
  international: {label: an international plan}
  voicemail: {label: a voicemail plan}
  day_minutes: {label: daytime use, unit: minute}
  calls: {label: service calls, unit: call}
  bill: {unit: USD}

models:
  - name: risk
    formula: left ~ international + voicemail + ns(day_minutes, 4) * I(calls >= 4)
    family: logit
    score: {path: ../examples/customers-current.csv, id: customer}
    what_if:
      - name: Solved by the third call
        set: {calls: "min(calls, 3)"}
        worth: bill
        label: the monthly billing lost to churn
