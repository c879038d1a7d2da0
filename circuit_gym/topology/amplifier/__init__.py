"""Generated schematics as amplifiers: checked, matched, put on GF180 and sized."""
