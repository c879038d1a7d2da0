name: ppo
jobs: [sizing]
learns: true
_target_: agents.ppo.PPO
bonus: null
envs: 8
steps: 8  # for each env between updates
batch_size: 32
epochs: 4
learning_rate: 2.5e-3
gamma: 0.2
gae_lambda: 0.4
clip_range: 0.4
entropy: 0.0
log_std: -0.7
layers: [64, 64]  # for the policy, and again for the value function
shaping: true
