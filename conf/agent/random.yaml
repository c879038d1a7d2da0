name: random
jobs: [sizing, goal, converter, transistor]
_target_: agents.random.Random
envs: 16
