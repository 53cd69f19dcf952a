# V = V₀·exp(−t/τ). The baseline takes up a meter's zero error, and lets a charging curve fit as well.
title: Time constant of an RC circuit
names: [rc, capacitor, condensador, condensateur, kondensator, kondensatorspannung, condensatore]
columns:
  t: {names: [time], unit: s, example: [0, 10, 20]}
  V: {names: [voltage, U, Vc, Uc], unit: V, example: [5.02, 3.18, 2.01]}
x: t
y: V
model: exponential
result: tau = tau
symbol: τ
quantity: time constant
unit: s
plausible:
  - {high: 100000, unit: s, too_low: the voltage grows ever faster}
