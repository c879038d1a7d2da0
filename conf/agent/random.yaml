name: random
jobs: [sizing, goal, converter]
_target_: agents.random.Random
envs: 16
