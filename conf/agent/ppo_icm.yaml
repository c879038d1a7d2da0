defaults: [ppo, _self_]

name: ppo_icm
bonus:
  _target_: agents.intrinsic.ICM
  weight: 0.3
