# T = 2π·√(L/g). The intercept takes up an error common to all lengths, such as the bob's radius.
title: g from a simple pendulum
names: [pendulum, pendulums, péndulo, pendule, pendel, fadenpendel, pendolo, pendellänge, fadenlänge, swings]
columns:
  L: {names: [length, string], unit: m, example: [0.2, 0.4, 0.6]}
  T: {names: [period], unit: s, from: [t/N, sqrt(Tsq)], example: [0.899, 1.267, 1.556]}
  t: {names: [time], unit: s}
  N:
    label: Number of swings
    names: [swings, oscillations, osc, cycles, periods, oscilaciones, oscilações, ciclos, periodos, périodes,
            schwingungen, perioden, oscillazioni, periodi]
    unit: ""
    exact: true
    counts: t
    default: 1
  Tsq: {label: Period squared, symbol: T², names: [T², T^2, period squared], unit: s^2}
x: L
y: T^2
result: g = 4*pi^2/slope
also:
  - {x: sqrt(L), y: T, result: 4*pi^2/slope^2}
  - {result: 4*pi^2*L/T^2}
quantity: acceleration of gravity
unit: m/s^2
plausible:
  - low: 5
    high: 20
    unit: m/s^2
    too_low: each time is that of several swings (then call the column “Time of 10 swings (s)”)
    too_high: the lengths are in cm, or each time is that of half a swing
