defaults: [ppo, _self_]

name: ppo_noveld
bonus:
  _target_: agents.intrinsic.NovelD
  weight: 1.0
  half_life: 300
  sees: parameters
