"""The Game Boy and the Game Boy Color."""

from retropack.platforms.platform import Platform


class GameBoy(Platform):
    name = "gb"


GAME_BOY = GameBoy()
