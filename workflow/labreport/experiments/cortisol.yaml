title: Cortisol against time
names: &cortisol [cortisol, cort, kortisol, cortisolo, cortisole, hydrocortisone, speichelcortisol, cortisolemia]
recognised: title
columns:
  t: {names: [time], unit: h, numbered: sample, example: [0, 0.1, 0.2]}
  c: {names: *cortisol, unit: µmol/l, unnamed: subject, example: [0.41, 0.44, 0.45]}
x: t
y: c
quantity: rate
point: sample
series: subject
shape: response
peak: 35 min
responder: 1.5 nmol/l # in saliva: Miller et al. (2013)
molar_mass: 362.46
plausible:
  - of: level
    low: 0.0002
    high: 50
    high_if_assumed: 2
    unit: µmol/l
    too_low: the levels are in µmol/l
    too_high: the levels are in nmol/l or ng/ml
  - {of: span, high: 24, unit: h, too_high: the times are in minutes}
