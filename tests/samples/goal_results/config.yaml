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
budget: 5
workers: null
stop_at_spec: null
max_seconds: null
datasheet: false
fingerprint: adfe7522d65356450511ad3f537ec4414e255bd7080c195f53d026693c88c13b
targets: specs.jsonl
policy: goal
sizes: null
confirm: 0
