defaults: [ppo, _self_]

name: ppo_noveld
bonus:
  _target_: agents.intrinsic.NovelD
  weight: 0.3
