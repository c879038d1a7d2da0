"""What `experiments.speed` measures. Each module has `tables(scale)`."""
