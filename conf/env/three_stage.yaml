defaults: [custom, _self_]

name: three_stage
budget: 20000
circuit: three_stage
time_limit_s: 10
