name: random
jobs: [sizing]
_target_: agents.random.Random
envs: 16
