defaults:
  - command
  - _self_

circuit: two_stage  # a built-in circuit's name, or a circuit file
x: power_w          # held at each of several values,
y: bandwidth_hz     # while this is made as good as it can be
span: null          # of x, such as [0.2m,2m]; by default, about a factor of 3 either side of its spec
points: 8
budget: 300         # simulations for each point
seed: 0

hydra:
  help:
    header: Draw the front between two metrics, with a circuit's other specs held.
  run:
    dir: runs/tradeoff-${now:%Y%m%d-%H%M%S}
