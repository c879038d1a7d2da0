"""Hydra configuration. It is a package so that it is found from a wheel too."""
