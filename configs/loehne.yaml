title: Schulbildung, Berufserfahrung und Stundenlöhne
subtitle: Befunde aus dem Current Population Survey 1985
language: de
cases: Beschäftigte
prefix: A
data: ../examples/cps1985.csv

variables:
  wage: {label: Stundenlohn, unit: USD}
  education: {label: Schulbildung, unit: Jahr}
  experience: {label: Berufserfahrung, unit: Jahr, at: [5, 20, 40]}
  gender: {label: Geschlecht, reference: male, groups: {male: Männer, female: Frauen}}
  union:
    label: Gewerkschaft
    levels: {"yes": Mitglied, "no": kein Mitglied}
    groups: {"yes": Gewerkschaftsmitglieder, "no": Nichtmitglieder}

models:
  - name: basis
    title: Schulbildung und Berufserfahrung
    formula: log(wage) ~ education + experience + I(experience^2)
    se: HC1
  - name: erweitert
    title: Mit Geschlecht und Gewerkschaft
    formula: log(wage) ~ education + experience + I(experience^2) + gender + union
    se: HC1
    predict:
      - {education: 12, experience: 10, gender: female, union: "no"}
      - {education: 16, experience: 10, gender: female, union: "no"}
