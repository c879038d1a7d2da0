name: two_stage
job: sizing
budget: 10000
_target_: circuit_gym.sizing.problem.SizingProblem
circuit: two_stage
time_limit_s: 10
