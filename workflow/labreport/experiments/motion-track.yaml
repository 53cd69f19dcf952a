# A sensor or a video gives the position at each tick of a clock. station-timing hands such files on to this.
title: Velocity from a motion track
recognised: title
columns:
  t: {names: [time], unit: s, example: [0, 0.05, 0.1]}
  x: {names: [position, height, d, s], unit: m, example: [0.201, 0.248, 0.305]}
x: t
y: x
quantity: velocity
symbol: v
series: run
shape: motion
timed: clock
plausible:
  - {high: 100, high_if_assumed: 12, unit: m/s, too_high: the positions are in cm or mm}
