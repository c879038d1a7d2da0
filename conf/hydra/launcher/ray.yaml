_target_: hydra_plugins.circuit_gym_launchers.RayLauncher
address: ${oc.env:RAY_ADDRESS,''}  # HOST:PORT of a running cluster's head
cpus: 1                            # for each task
