defaults:
  - command
  - _self_

only: []  # names of modules in experiments/benchmarks; by default, all
scale: 1  # multiplies the number of designs and steps

hydra:
  help:
    header: Time the product beside its baselines, on one core.
