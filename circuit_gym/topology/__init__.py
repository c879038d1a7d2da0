"""Topology generation: token games, their simulators, problems and envs."""
