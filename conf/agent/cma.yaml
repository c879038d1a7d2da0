name: cma
jobs: [sizing]
_target_: agents.blackbox.cma.CMA
sigma: 0.5
