"""Micro Machines for DOS: its numbered files and the pictures in them."""
