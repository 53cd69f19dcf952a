# h = g·t²/2 from rest, so t is a straight line against √h. The times carry the scatter, and the intercept takes
# up a late release.
title: g from free fall
names: [free fall, freefall, fall time, time of fall, time to fall, drop height, drop time, caída libre,
        tiempo de caída, queda livre, tempo de queda, chute libre, temps de chute, freier fall, fallzeit, fallhöhe,
        caduta libera, tempo di caduta]
recognised: title
columns:
  h: {names: [height, position, y, s, d, x, z], unit: m, example: [0.5, 1, 1.5]}
  t: {names: [time], unit: s, example: [0.319, 0.452, 0.553]}
x: sqrt(h)
y: t
result: g = 2/slope^2
also:
  - {x: t^2, y: h, result: 2*slope}
  - {result: 2*h/t^2}
quantity: acceleration of gravity
unit: m/s^2
tracked:
  x: t
  y: h
  model: quadratic
  result: g = 2*abs(c2)
  also: [{x: t^2, y: h, result: 2*abs(slope)}]
  timed: clock
  series: run
plausible:
  - {low: 3, high: 30, unit: m/s^2, too_low: the times are in ms, too_high: the heights are in cm}
