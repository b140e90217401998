"""The Nintendo 64."""

from retropack.platforms.platform import Platform


class Nintendo64(Platform):
    name = "n64"


N64 = Nintendo64()
