netlist: ldo.sp
process: gf180
benches: {loop: tb_loop.cir, step: tb_step.cir}
parameters:
  current: {sets: [Ibias.dc], range: [1u, 20u]}
  tail: {sets: [M5.m], range: [1, 16], step: 1}
  pair: {sets: [M1.m, M2.m], range: [1, 16], step: 1}
  mirror: {sets: [M3.m, M4.m], range: [1, 16], step: 1}
  pass: {sets: [Mpass.m], range: [20, 400], step: 1}
  zero: {sets: [Rz.resistance], range: [200, 50k]}
  miller: {sets: [Cc.capacitance], range: [0.2p, 20p]}
specs:
  loop.gain: {min: 85}
  loop.pm: {min: 60}
  loop.quiescent: {max: 55u}
  step.lowest: {min: 1.74}
  step.highest: {max: 1.86}
  step.loaded: {min: 1.795, max: 1.805}
