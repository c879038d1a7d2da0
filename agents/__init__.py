"""Agents. Each is a small set of validated settings with `run(ledger, seed)`."""
