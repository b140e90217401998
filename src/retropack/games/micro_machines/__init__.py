"""Micro Machines: the numbered files of the DOS game, and the cartridge for the Master System."""
