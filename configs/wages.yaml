title: Schooling, experience and hourly wages
subtitle: Evidence from the 1985 Current Population Survey
cases: workers
prefix: A
data: ../examples/cps1985.csv

variables:
  wage: {label: hourly wage, unit: USD}
  education: {label: schooling, unit: year, at: [8, 12, 16]}
  experience: {unit: year, at: [5, 20, 40]}
  gender: {reference: male, groups: {male: men, female: women}}
  union: {label: union membership, groups: {"yes": union members, "no": non-members}}
  occupation:
    reference: worker
    groups:
      worker: manual workers
      management: managers
      office: office staff
      sales: sales staff
      services: service workers
      technical: technical staff

models:
  - name: base
    title: Schooling and experience
    formula: log(wage) ~ education + experience + I(experience^2)
    se: HC1
  - name: full
    title: Adding gender, unions and occupation
    formula: log(wage) ~ education + experience + I(experience^2) + gender + union + occupation
    se: HC1
    predict:
      - {education: 12, experience: 10, gender: female, union: "no", occupation: office}
      - {education: 16, experience: 10, gender: female, union: "no", occupation: office}
