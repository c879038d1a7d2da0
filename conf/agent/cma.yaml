name: cma
jobs: [sizing, goal]
_target_: agents.blackbox.cma.CMA
sigma: 0.5
