# A ball is timed as it passes stations at known places.
title: Velocity from station timings
recognised: units
columns:
  x: {names: [position, height, d, s], unit: m, numbered: station, step: 1, example: [1, 2, 3]}
  t: {names: [time], unit: s, unnamed: any, example: [0.98, 1.63, 2.31]}
x: t
y: x
noisy: x
quantity: velocity
symbol: v
point: station
series: roll
shape: motion
timed: stations
tracked: motion-track
plausible:
  - low: 0.02
    high: 20
    high_if_assumed: 12
    unit: m/s
    too_low: the times are in ms, or the positions in m
    too_high: the positions are in cm, or the times in s
