name: folded_cascode
job: sizing
budget: 20000
_target_: circuit_gym.sizing.problem.SizingProblem
circuit: folded_cascode
time_limit_s: 10
