"""Turns what was painted on the picture of a scene into new tiles, entries and blocks."""
