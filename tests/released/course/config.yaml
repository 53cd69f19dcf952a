# Every key is optional. The files in data/ are synthetic: replace them with your students'.
course: Example semester (synthetic data)
paper: a4

datasets: # glob patterns under data/; later matches override earlier ones
  "ball/**":
    expected: 1.5 ± 0.1 m/s
  "ball/section2/group5.csv":
    exclude:
      - {row: 6, reason: stopwatch pressed late}
  "curves/decay.csv":
    model: exponential
    predict: {x: [100, 360], y: [300]}
  "curves/tuning.csv":
    model: gaussian
    period: 360
  "curves/sigmoid.csv":
    model: sigmoid
  "enzyme/**":
    x: conc
    y: rate
    x_unit: mmol/l            # only if the headers give no units
    y_unit: µmol/min
    model: Vm*x/(K + x)
    start: {Vm: 200, K: 0.1}  # the first one is the headline
    bounds: {K: [0, null]}
    expected: 210 ± 10 µmol/min
    predict: {x: [0.5], y: [100]}
  "decay/**":
    model: exponential
    fixed: {baseline: 0}
  "tuning/**":
    x: direction
    y: rate
    series: neuron
    condition: drug
    model: gaussian
    period: 360
  "hallway/leeann_7001_data.csv":
    comment: Well timed.
