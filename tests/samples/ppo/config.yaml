format: 1
agent:
  name: ppo
  jobs:
  - sizing
  - goal
  - converter
  learns: true
  _target_: agents.ppo.PPO
  bonus: null
  envs: 2
  steps: 8
  batch_size: 32
  epochs: 4
  learning_rate: 0.0005
  gamma: 0.2
  gae_lambda: 0.4
  clip_range: 0.4
  entropy: 0.0
  log_std: -0.7
  layers:
  - 8
  shaping: true
  bonus_scale: 1.0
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
