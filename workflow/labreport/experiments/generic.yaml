title: Least-squares fit
columns:
  x: {example: [1, 2, 3]}
  y: {example: [0.98, 1.63, 2.31]}
x: x
y: y
quantity: slope
series: series
