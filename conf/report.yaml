defaults:
  - command
  - _self_

runs: runs    # a folder, searched at any depth
output: null  # a folder, or a name that ends in .html; by default, report/ under runs

hydra:
  help:
    header: Compare the runs under a folder.
