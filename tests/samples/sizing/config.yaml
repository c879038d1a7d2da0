format: 1
agent:
  name: cma
  jobs:
  - sizing
  - goal
  _target_: agents.blackbox.cma.CMA
  sigma: 0.5
env:
  name: custom
  job: sizing
  budget: 2000
  _target_: circuit_gym.sizing.problem.SizingProblem
  circuit: circuit/ota.yaml
  time_limit_s: 60
  monte_carlo: 0
  monte_carlo_seed: 0
seed: 0
budget: 24
workers: 1
stop_at_spec: null
max_seconds: null
datasheet: false
fingerprint: 096e5d9b286d9a61442ea391eee1bdf6c3151775a62564e37cd99c771a1d62a1
