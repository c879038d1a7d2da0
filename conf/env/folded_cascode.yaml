defaults: [custom, _self_]

name: folded_cascode
budget: 20000
circuit: folded_cascode
time_limit_s: 10
