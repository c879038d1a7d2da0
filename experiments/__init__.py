"""Commands. Each runs as `python -m experiments.NAME`."""
