"""Switching power converters, as in the EXPLORE paper."""

from circuit_gym.topology.converter.bench import Bench
from circuit_gym.topology.converter.circuit import Converter
from circuit_gym.topology.converter.fm import decode, encode
from circuit_gym.topology.converter.simulators import ExactSimulator, NgspiceSimulator, Result
from circuit_gym.topology.converter.structure import structural_fault

__all__ = [
    "Bench",
    "Converter",
    "ExactSimulator",
    "NgspiceSimulator",
    "Result",
    "decode",
    "encode",
    "structural_fault",
]
