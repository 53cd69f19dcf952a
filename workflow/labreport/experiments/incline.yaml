# s = a·t²/2 from rest, so t is a straight line against √s. The times carry the scatter, and the intercept takes
# up a clock that starts early or late.
title: Acceleration down an incline
names: [incline, inclined plane, inclined track, plano inclinado, plan incliné, schiefe ebene, geneigte ebene,
        piano inclinato]
recognised: title
columns:
  s: {names: [position, length, x, d], label: Distance, unit: m, example: [0.2, 0.4, 0.6]}
  t: {names: [time], unit: s, example: [0.94, 1.33, 1.63]}
x: sqrt(s)
y: t
result: a = 2/slope^2
also:
  - {x: t^2, y: s, result: 2*slope}
  - {result: 2*s/t^2}
quantity: acceleration
unit: m/s^2
tracked:
  x: t
  y: s
  model: quadratic
  result: a = 2*abs(c2)
  also: [{x: t^2, y: s, result: 2*abs(slope)}]
  timed: clock
  series: run
plausible:
  - {low: 0.002, high: 9.8, unit: m/s^2, too_low: the times are in ms, too_high: the distances are in cm}
