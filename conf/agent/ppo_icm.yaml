defaults: [ppo, _self_]

name: ppo_icm
bonus:
  _target_: agents.intrinsic.ICM
  weight: 1.0
  half_life: 300
  sees: parameters
