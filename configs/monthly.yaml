# Run `python examples/make_sales.py` first. docs/scheduling.md gives the commands for two months.
title: "Sales in {{ period }}: {{ group }}"
subtitle: Simulated data
template: update
cases: store-months
by: region
data:
  url: sqlite:///../examples/sales.db
  query: select * from sales where month <= :month
  time: month
  unit: store

variables:
  sold: {label: sales, unit: pack}
  price: {unit: USD, percent: 10}
  advertising: {label: advertising spend, unit: USD, step: 100}
  promotion: {label: promotions, groups: {"yes": stores with a promotion, "no": stores without one}}
  region: {levels: {east: East, north: North, south: South, west: West}}

models:
  - name: sales
    title: Sales
    formula: log(sold) ~ log(price) + advertising + promotion + month(month)
    absorb: store

checks:
  withhold: group
  min_rows: 40
  max_dropped: 0.05
  effects:
    - {variable: price, max: 0}   # a higher price never goes with higher sales
  forbid_notes: [suspected_missing_code, perfect_fit]
