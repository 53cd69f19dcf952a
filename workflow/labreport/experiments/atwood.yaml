# a = g·(m1 − m2)/(m1 + m2). The intercept takes up the pulley's friction.
title: g from an Atwood machine
names: [atwood, atwoods, atwoodsche]
columns:
  m1: {names: [mass, mass 1], label: Mass 1, symbol: m₁, unit: kg, from: (M + dm)/2, example: [0.11, 0.12, 0.13]}
  m2: {names: [mass, mass 2], label: Mass 2, symbol: m₂, unit: kg, from: (M - dm)/2, example: [0.09, 0.08, 0.07]}
  dm:
    symbol: Δm
    names: [mass difference, Δm, m1-m2, m2-m1, difference in mass, diferencia de masas, diferencia de masa,
            diferença de massa, diferença de massas, différence de masse, massendifferenz, differenza di massa]
    unit: kg
  M:
    names: [total mass, m1+m2, mtot, masa total, massa total, masse totale, gesamtmasse, massa totale]
    unit: kg
    exact: true
  a: {names: [acceleration], unit: m/s^2, from: 2*h/t^2, example: [0.97, 1.95, 2.91]}
  h: {names: [height, position, d, s, y, x], label: Distance, unit: m, exact: true}
  t: {names: [time], unit: s}
x: abs(m1 - m2)/(m1 + m2)
y: a
result: g = abs(slope)
also:
  - {result: a*(m1 + m2)/abs(m1 - m2)}
quantity: acceleration of gravity
unit: m/s^2
plausible:
  - {low: 3, high: 20, unit: m/s^2, too_low: the times are in ms, too_high: the distance is in cm}
