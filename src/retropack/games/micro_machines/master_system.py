"""Micro Machines for the Master System."""

from retropack.games.game import Game


class MicroMachines(Game):
    title = "Micro Machines"
