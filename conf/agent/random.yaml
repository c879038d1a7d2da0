name: random
jobs: [sizing, converter]
_target_: agents.random.Random
envs: 16
