format: 1
agent:
  name: explore
  jobs:
  - converter
  budget: 100
  _target_: agents.search.MCTS
  c: 4
  top_k: 3
  p: 0.99
  beam: 1
  guided: true
  prior:
    _target_: agents.search.StoredPrior
    path: null
    any_setting: false
env:
  name: converter
  job: converter
  budget: 2000
  _target_: circuit_gym.topology.converter.problem.ConverterProblem
  components:
  - Sa
  - Sb
  - L
  ratio: 0.684
  efficiency: 0.93
  tolerance: 0.01
  simulator: exact
  time_limit_s: 120
  every_token: false
  bench:
    source_v: 100
    source_ohm: 0.1
    load_ohm: 50
    load_f: 10u
    frequency_hz: 1meg
    inductance_h: 100u
    capacitance_f: 10u
    closed_ohm: 1
    open_ohm: 100k
  ppo:
    envs: 16
    steps: 32
    batch_size: 128
    learning_rate: 0.001
    gamma: 1.0
    gae_lambda: 0.95
    entropy: 0.02
    shaping: false
    bonus_scale: 0.02
seed: 0
budget: 12
workers: 1
stop_at_spec: false
max_seconds: null
datasheet: true
fingerprint: '{"target": {"components": ["Sa", "Sb", "L"], "ratio": 0.684, "efficiency":
  0.93}, "tolerance": 0.01, "simulator": "exact", "bench": {"source_v": 100.0, "source_ohm":
  0.1, "load_ohm": 50.0, "load_f": 1e-05, "frequency_hz": 1000000.0, "inductance_h":
  0.0001, "capacitance_f": 1e-05, "closed_ohm": 1.0, "open_ohm": 100000.0}}'
