defaults: [ppo, _self_]

name: ppo_prediction
bonus:
  _target_: agents.intrinsic.Prediction
  weight: 0.03
  half_life: null
  sees: parameters
