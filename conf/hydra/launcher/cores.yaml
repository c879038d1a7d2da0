_target_: hydra_plugins.circuit_gym_launchers.CoresLauncher
n_jobs: null  # runs at once, by default one for each of this machine's cores
