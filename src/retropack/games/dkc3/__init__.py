"""Donkey Kong Country 3: the catalogue of its USA assets, and the table that loads them."""
