# V = R·I. The intercept takes up a meter's zero error.
title: Resistance from Ohm’s law
names: [ohm, ohms law, ohmsches]
columns:
  V: {names: [voltage, U, ΔV], unit: V, example: [1.02, 2.01, 3.05]}
  I: {names: [current], unit: A, example: [0.0046, 0.0091, 0.0139]}
x: I
y: V
result: R = abs(slope)
also:
  - {result: abs(V/I)}
quantity: resistance
unit: Ω
