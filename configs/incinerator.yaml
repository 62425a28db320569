title: An incinerator and house prices
subtitle: North Andover, Massachusetts, 1978 and 1981
cases: house sales
data: ../examples/kielmc.csv

variables:
  rprice: {label: real price, unit: USD}
  nearinc: {label: location, groups: {0: houses further away, 1: houses near the site}}
  y81: {label: year, levels: {0: "1978", 1: "1981"}}
  area: {label: floor area, unit: square foot, percent: 10}
  rooms: {label: number of rooms}

models:
  - title: Prices
    formula: rprice ~ nearinc * y81
    did: {group: nearinc, period: y81}
  - title: Log prices, with controls
    formula: log(rprice) ~ nearinc * y81 + log(area) + rooms
    did: {group: nearinc, period: y81}
    se: HC1
