"""The Mega Drive."""

from retropack.platforms.platform import Platform


class MegaDrive(Platform):
    name = "md"


MEGA_DRIVE = MegaDrive()
