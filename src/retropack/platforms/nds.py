"""The Nintendo DS."""

from retropack.platforms.platform import Platform


class Nds(Platform):
    name = "nds"


NDS = Nds()
