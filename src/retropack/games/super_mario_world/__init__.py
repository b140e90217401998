"""Super Mario World."""

from retropack.games.game import Game


class SuperMarioWorld(Game):
    title = "Super Mario World"
