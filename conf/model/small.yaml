_target_: agents.search.transformer.SmallLearner
layers: ${oc.select:env.training.layers,3}
width: ${oc.select:env.training.width,192}
hidden: ${oc.select:env.training.hidden,768}
attention: ${oc.select:env.training.attention,64}
heads: ${oc.select:env.training.heads,2}
learning_rate: 3e-3
compile: false # true needs a C++ compiler, and trains about 1.6 times as fast
