name: ppo
jobs: [sizing]
learns: true
_target_: agents.ppo.PPO
bonus: null
