netlist: miller.sp
process: gf180
amplifier:
  subckt: miller
  pins: {inp: vp, inn: vn, out: vout}
  supply: 3.3
  common_mode: 1.65
  load: 10p
  bias: {iref: {source: 10u}}
parameters:
  w_pair: {sets: [M1.w, M2.w], range: [2u, 9.5u], step: 10n}
  m_pair: {sets: [M1.m, M2.m], range: [1, 32], step: 1}
  w_load: {sets: [M3.w, M4.w, M6.w], range: [2u, 9.5u], step: 10n}
  m_driver: {sets: [M6.m], range: [4, 64], step: 1}
  w_mirror: {sets: [M5.w, M7.w, M8.w], range: [2u, 9.5u], step: 10n}
  m_tail: {sets: [M5.m], range: [1, 16], step: 1}
  m_sink: {sets: [M7.m], range: [2, 32], step: 1}
  current: {sets: [bias.iref], range: [2u, 30u]}
  zero: {sets: [Rz.resistance], range: [200, 20k]}
  miller: {sets: [Cc.capacitance], range: [0.5p, 10p]}
specs:
  gain_db: {min: 86}
  unity_gain_hz: {min: 25meg}
  phase_margin_deg: {min: 60}
  saturation_margin_v: {min: 0.1}
  power_w: {max: 0.7m}
corners:
  process: [typical, ss, ff, fs, sf]
  supply: [3.0, 3.3, 3.6]
  temperature: [-40, 27, 125]
