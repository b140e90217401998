"""Whole pictures to tiles, maps and palettes. `api.py` runs the steps; see docs/convert.md."""
