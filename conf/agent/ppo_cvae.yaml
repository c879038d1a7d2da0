defaults: [ppo, _self_]

name: ppo_cvae
bonus:
  _target_: agents.intrinsic.CVAE
  weight: 0.3
