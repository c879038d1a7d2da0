defaults: [custom, _self_]

name: two_stage
budget: 12000
circuit: two_stage
time_limit_s: 10
