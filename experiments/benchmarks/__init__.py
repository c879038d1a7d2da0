"""What `experiments.speed` measures. Each benchmark is a module with `tables(timer)`."""
