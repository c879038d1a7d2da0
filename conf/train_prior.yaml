defaults:
  - command
  - env: converter
  - model: small
  - _self_

data: ???    # a folder from collect, or for env=transistor a folder of netlists
output: ???  # a folder for the prior. Training goes on from a checkpoint there.
size: null   # train on only so many of the examples
steps: ${oc.select:env.training.steps,12000}
batch: ${oc.select:env.training.batch,256}
seed: 0

hydra:
  help:
    header: Train a prior for the planners. Use it with agent.prior.path=OUTPUT.
