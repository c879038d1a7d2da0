defaults:
  - command
  - agent: explore
  - env: converter
  - _self_

output: ???       # a folder. Running again goes on until each quota below is filled.
sizes: [3, 10]    # the fewest and the most parts
random: 65000000  # stage 1: random circuits
edited: 35000000  # stage 1: random edits of the rarest circuits so far
searched: 0       # stage 2: targets for the agent, whose every circuit is kept
budget: 100       # simulations for each of those targets
per_cell: 20      # stage 1 is thinned beyond so many circuits of one size, ratio and efficiency
seed: 0
workers: null     # processes for stage 2, or jobs on a cluster; never changes a result

hydra:
  help:
    header: Build a data set of simulated converters, on every core or on a cluster.
  sweep:
    dir: runs/sweep-${now:%Y%m%d-%H%M%S}
    subdir: .
