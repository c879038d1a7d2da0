name: goal
job: goal
budget: 50000
_target_: circuit_gym.sizing.goals.GoalProblem
circuit: two_stage  # a built-in circuit's name, or a circuit file
time_limit_s: 60
factor: 3           # goals are within this factor of the file's limits,
offset: 10          # or within this many dB or degrees
