defaults:
  - command
  - _self_

circuit: ???  # a circuit file, a built-in circuit's name, or a bare netlist to start a file from

hydra:
  help:
    header: Simulate a circuit as it stands, and find mistakes in its file.
