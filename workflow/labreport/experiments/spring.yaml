# F = k·x. The load is set and the extension is read, so the extension carries the scatter. The intercept takes
# up the spring's own length, so a scale's readings do as well as extensions.
title: Spring constant
names: [spring, springs, hooke, hookes, muelle, resorte, mola, ressort, feder, federkonstante, hookesches, molla]
columns:
  m: {names: [mass, weight, load], unit: kg}
  F: {names: [force, weight, W], unit: N, from: m*g, example: [0.49, 0.98, 1.47]}
  x:
    names: [extension, stretch, elongation, deformation, deflection, position, Δx, Δl, Δy, e,
            alargamiento, elongación, estiramiento, deformación, alongamento, elongação, deformação, distensão,
            allongement, auslenkung, dehnung, ausdehnung, verlängerung, längenänderung, allungamento, elongazione]
    unit: m
    example: [0.02, 0.039, 0.059]
constants: {g: 9.81 m/s^2}
x: x
y: F
noisy: x
result: k = abs(slope)
also:
  - {x: m, y: x, result: g/abs(slope)}
  - {result: abs(F/x)}
quantity: spring constant
unit: N/m
plausible:
  - low: 0.3
    high: 5000
    unit: N/m
    too_low: the extensions are in cm or mm
    too_high: the masses are in g
