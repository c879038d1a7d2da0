defaults:
  - command
  - env: converter
  - model: small
  - _self_

data: ???    # a folder from collect
output: ???  # a folder for the prior. Training goes on from a checkpoint there.
size: null   # train on only so many of the examples
steps: 12000
batch: 256
seed: 0

hydra:
  help:
    header: Train a prior for the planners. Use it with agent.prior.path=OUTPUT.
