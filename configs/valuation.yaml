title: Valuation of 30 properties
subtitle: From ordinary sales in Ames, Iowa, 2006 to 2010
template: brief
cases: homes
data: ../examples/homes.csv

variables:
  price: {label: sale price, unit: USD}
  living_area: {unit: sq ft, percent: 10}
  basement: {label: basement area, unit: sq ft, step: 100}
  lot: {label: lot size, unit: sq ft, percent: 10}
  built: {label: year built, step: 10}
  sold: {label: year of sale}
  garage: {label: garage spaces, unit: space}

models:
  - name: value
    formula: log(price) ~ log(living_area) + basement + log(lot) + built + garage
    absorb: neighborhood
    holdout: sold == 2010
    score: {path: ../examples/homes-to-value.csv, id: property}
