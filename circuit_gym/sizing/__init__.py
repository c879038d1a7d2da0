"""Sizing: tune the values in a netlist until the circuit meets its specs."""
