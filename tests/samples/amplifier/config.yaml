format: 1
agent:
  name: explore_plus
  jobs:
  - converter
  - transistor
  - amplifier
  budget: 100000
  _target_: agents.search.ExplorePlus
  samples: 40
  simulations: 10
  patience: 30
  prior:
    _target_: agents.search.StoredPrior
    path: null
    any_setting: false
env:
  name: amplifier_search
  job: amplifier
  budget: 100000
  _target_: circuit_gym.topology.amplifier.problem.AmplifierSearch
  specs:
    gain_db:
      min: 70
    unity_gain_hz:
      min: 10meg
    phase_margin_deg:
      min: 60
    power_w:
      max: 1m
  supply: 3.3
  common_mode: null
  load: 10p
  devices:
  - 5
  - 30
  sizing_budget: 8
  listed: 20
  time_limit_s: 10
  sizer:
    _target_: agents.blackbox.surrogate.Surrogate
    warm: true
  planner:
    budget: 100000
    samples: 100
    temperature: 1.0
    top_k: null
seed: 0
budget: 24
workers: 1
stop_at_spec: null
max_seconds: null
datasheet: false
fingerprint: '{"specs": {"gain_db": {"min": 70.0}, "unity_gain_hz": {"min": 10000000.0},
  "phase_margin_deg": {"min": 60.0}, "power_w": {"max": 0.001}}, "conditions": {"supply":
  3.3, "common_mode": 1.65, "load": 1e-11}, "devices": [5, 30]}'
