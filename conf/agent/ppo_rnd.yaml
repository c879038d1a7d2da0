defaults: [ppo, _self_]

name: ppo_rnd
bonus:
  _target_: agents.intrinsic.RND
  weight: 0.3
  half_life: null
  sees: observation
