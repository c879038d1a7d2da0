name: custom
job: sizing
budget: 2000
_target_: circuit_gym.sizing.problem.SizingProblem
circuit: ???
time_limit_s: 60  # for one simulation
monte_carlo: 0    # samples of mismatch to run on the best design
monte_carlo_seed: 0
