defaults: [ppo, _self_]

name: ppo_cvae
bonus:
  _target_: agents.intrinsic.CVAE
  weight: 1.0
  half_life: 300
  sees: parameters
