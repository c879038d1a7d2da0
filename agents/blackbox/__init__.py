"""Sizing without RL: optimisers that work on the parameter cube."""
