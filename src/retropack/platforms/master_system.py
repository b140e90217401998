"""The Master System and the Game Gear."""

from retropack.platforms.platform import Platform


class MasterSystem(Platform):
    name = "sms"


class GameGear(Platform):
    name = "gg"


MASTER_SYSTEM = MasterSystem()
GAME_GEAR = GameGear()
