format: 1
agent:
  name: amortized
  jobs:
  - goal
  learns: true
  _target_: agents.amortized.Amortized
  steps: 20
  cold_every: 40
  refine: true
env:
  name: goal
  job: goal
  budget: 50000
  _target_: circuit_gym.sizing.goals.GoalProblem
  circuit: circuit/ota.yaml
  time_limit_s: 60
  factor: 3
  offset: 10
seed: 0
budget: 40
workers: 1
stop_at_spec: null
max_seconds: null
datasheet: false
fingerprint: 096e5d9b286d9a61442ea391eee1bdf6c3151775a62564e37cd99c771a1d62a1
