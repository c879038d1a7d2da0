netlist: filter.cir
parameters:
  r1: {range: [2k, 50k], step: 100}
  r2: {range: [2k, 50k], step: 100}
  c1: {range: [2n, 100n], step: 0.1n}
  c2: {range: [1n, 50n], step: 0.1n}
  c3: {range: [2n, 100n], step: 0.1n}
  c4: {range: [1n, 50n], step: 0.1n}
specs:
  peak: {max: 0.5}
  droop: {min: -0.5}
  cutoff: {min: 950, max: 1.05k}
  stopband: {max: -40}
