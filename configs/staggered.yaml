title: Castle-doctrine laws and homicide
subtitle: A difference-in-differences with staggered adoption, 2000 to 2010
cases: state-years
data: ../examples/castle.csv

variables:
  homicide: {label: homicide rate, unit: "per 100,000"}
  sid: {label: state}

models:
  - title: Adoption
    formula: log(homicide) ~ 1
    did: {unit: sid, time: year, start: start}
