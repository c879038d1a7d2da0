name: three_stage
job: sizing
budget: 20000
_target_: circuit_gym.sizing.problem.SizingProblem
circuit: three_stage
time_limit_s: 10
