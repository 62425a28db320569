title: Reaction times over ten days of short sleep
subtitle: A mixed model of repeated measures
cases: measurements
data: ../examples/sleepstudy.csv

variables:
  Reaction: {label: reaction time, unit: ms}
  Days: {label: time on short sleep, unit: day}
  Subject: {label: subject}

models:
  - title: Own slopes
    formula: Reaction ~ Days + (Days | Subject)
    focus: Days
    predict:
      - {name: A new subject on day 9, Days: 9}
      - {name: Subject 308 on day 9, Days: 9, Subject: 308}
