# SKY130_MODELS is the folder of sky130.lib.spice, such as $PDK_ROOT/sky130A/libs.tech/ngspice
netlist: opamp.spice
models: [$SKY130_MODELS/sky130.lib.spice tt]
amplifier:
  subckt: opamp
  supply: 1.8
  common_mode: 0.9
  load: 5p
  bias: {ibias: {source: 10u}}
parameters:  # SKY130's sizes are in microns
  w_pair: {sets: [XM1.W, XM2.W], range: [2, 40], step: 0.05}
  w_load: {sets: [XM3.W, XM4.W, XM6.W], range: [1, 20], step: 0.05}
  m_driver: {sets: [XM6.m], range: [2, 40], step: 1}
  m_tail: {sets: [XM5.m], range: [1, 8], step: 1}
  m_sink: {sets: [XM7.m], range: [2, 24], step: 1}
  zero: {sets: [R1.resistance], range: [200, 20k]}
  miller: {sets: [C1.capacitance], range: [0.3p, 5p]}
specs:
  gain_db: {min: 79}
  unity_gain_hz: {min: 35meg}
  phase_margin_deg: {min: 60}
  saturation_margin_v: {min: 50m}
  power_w: {max: 190u}
