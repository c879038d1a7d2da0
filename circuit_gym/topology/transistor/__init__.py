"""Transistor-level circuits, wired pin by pin."""
