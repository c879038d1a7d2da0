netlist: ota.sp
amplifier:
  subckt: ota
  pins: {inp: vp, inn: vn, out: vout}
  supply: 1.8
  common_mode: 0.9
  load: 2p
  bias: {iref: {source: 10u}}
parameters:
  wpair: {range: [2u, 200u]}
  wload: {range: [2u, 200u]}
  wbias: {sets: [M5.w, M6.w], range: [2u, 100u]}
  ratio: {sets: [M5.m], range: [1, 10], step: 1}
  current: {sets: [bias.iref], range: [2u, 50u]}
specs:
  gain_db: {min: 54}
  unity_gain_hz: {min: 110meg}
  phase_margin_deg: {min: 72}
  saturation_margin_v: {min: 0.1}
  power_w: {max: 110u}
