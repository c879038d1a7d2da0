name: transistor
job: transistor
budget: 1000
_target_: circuit_gym.topology.transistor.problem.TransistorProblem
devices: [8, 30] # the fewest and the most that are wanted
family: any      # or opamp, or bandgap: what the prior is asked for
masks: true      # whether tokens that would make the circuit illegal are ruled out
planner: # defaults for the planners
  budget: 1000
  samples: 100
  simulations: 25
  temperature: 1.0 # plain sampling
  top_k: null
ppo:
  envs: 16
  steps: 64
  batch_size: 128
  gamma: 1.0
  gae_lambda: 0.95
  entropy: 0.02
  shaping: false
  bonus_scale: 0.02
training: # defaults for train_prior
  steps: 8000
  batch: 64
  layers: 4
  width: 128
  hidden: 512
  attention: 128
  heads: 4
