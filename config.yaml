# Every key is optional. The files in data/ are synthetic: replace them with your students'.
course: Example semester (synthetic data)
paper: a4

datasets: # glob patterns under data/; later matches override earlier ones
  "ball/**":
    expected: 1.5 ± 0.1 m/s
  "ball/section2/group5.csv":
    exclude:
      - {row: 6, reason: stopwatch pressed late}
  "pendulum/**":
    expected: 9.81 m/s^2
  "curves/decay.csv":
    model: exponential
    predict: {x: [100, 360], y: [300]}
  "curves/tuning.csv":
    model: gaussian
    period: 360
  "curves/sigmoid.csv":
    model: sigmoid
