"""NGSpice in worker processes, and the netlist text that it reads."""
