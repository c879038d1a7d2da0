_target_: agents.search.transformer.SmallLearner
layers: 3
width: 192
hidden: 768
attention: 64
heads: 2
learning_rate: 3e-3
compile: false # true needs a C++ compiler, and trains about 1.6 times as fast
