format: 1
agent:
  name: sample_filter
  jobs:
  - converter
  - transistor
  - amplifier
  budget: 1000
  _target_: agents.search.SampleFilter
  temperature: 1.0
  top_k: null
  prior:
    _target_: agents.search.StoredPrior
    path: null
    any_setting: false
env:
  name: transistor
  job: transistor
  budget: 1000
  _target_: circuit_gym.topology.transistor.problem.TransistorProblem
  devices:
  - 3
  - 5
  family: any
  masks: true
  planner:
    budget: 1000
    samples: 100
    simulations: 25
    temperature: 1.0
    top_k: null
  ppo:
    envs: 16
    steps: 64
    batch_size: 128
    gamma: 1.0
    gae_lambda: 0.95
    entropy: 0.02
    shaping: false
    bonus_scale: 0.02
  training:
    steps: 8000
    batch: 64
    layers: 4
    width: 128
    hidden: 512
    attention: 128
    heads: 4
seed: 0
budget: 12
workers: 1
stop_at_spec: null
max_seconds: null
datasheet: false
fingerprint: '{"devices": [3, 5], "family": "any", "masks": true}'
