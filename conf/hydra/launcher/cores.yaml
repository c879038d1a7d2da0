# One run of a sweep on each of this machine's cores.
defaults: [joblib, _self_]

batch_size: 1
