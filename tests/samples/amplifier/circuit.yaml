netlist: best.cir
process: gf180
amplifier: {subckt: c9599bc57c7, supply: 3.3, common_mode: 1.65, load: 1.0e-11}
parameters:
  l_nmos:
    sets: [M1.l, M2.l, M4.l, M5.l, M6.l]
    range: [0.35u, 4u]
    step: 10n
  l_pmos:
    sets: [M3.l, M7.l, M8.l, M9.l, M10.l]
    range: [0.35u, 4u]
    step: 10n
  m_m1:
    sets: [M1.m]
    range: [1, 200]
    step: 1
  m_m2:
    sets: [M2.m]
    range: [1, 200]
    step: 1
  m_m3:
    sets: [M3.m]
    range: [1, 200]
    step: 1
  m_m4:
    sets: [M4.m]
    range: [1, 200]
    step: 1
  m_m5_m6:
    sets: [M5.m, M6.m]
    range: [1, 200]
    step: 1
  m_m7_m9:
    sets: [M7.m, M9.m]
    range: [1, 200]
    step: 1
  m_m8:
    sets: [M8.m]
    range: [1, 200]
    step: 1
  c_c1:
    sets: [C1.capacitance]
    range: [0.1p, 20p]
  r_r1:
    sets: [R1.resistance]
    range: [2k, 2meg]
  m_m10:
    sets: [M10.m]
    range: [1, 200]
    step: 1
specs:
  gain_db: {min: 70.0}
  unity_gain_hz: {min: 10000000.0}
  phase_margin_deg: {min: 60.0}
  power_w: {max: 0.001}
