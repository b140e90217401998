"""The consoles, and their registry. A new kind of image is one more line in PLATFORMS."""

from retropack.core.registry import Registry
from retropack.platforms.platform import Platform

PLATFORMS: Registry[Platform] = Registry(
    __name__,
    {
        "gba": "gba:CARTRIDGE",
        "multiboot": "gba:MULTIBOOT",
        "lorom": "snes:LOROM",
        "hirom": "snes:HIROM",
        "exhirom": "snes:EXHIROM",
        "sa1": "snes:SA1",
        # Sega's 8-bit consoles.
        # The Mega Drive and the Game Boy.
        # Nintendo's later consoles.
        # Any other file.
        "plain": "platform:PLAIN",
    },
)
