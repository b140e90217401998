"""The consoles, and their registry. A new kind of image is one more line in PLATFORMS."""

from typing import TYPE_CHECKING

from retropack.core.registry import Registry

if TYPE_CHECKING:  # commands list these names at start-up, and most runs need no more than that
    from retropack.platforms.platform import Platform

PLATFORMS: Registry["Platform"] = Registry(
    __name__,
    {
        "gba": "gba:CARTRIDGE",
        "multiboot": "gba:MULTIBOOT",
        "lorom": "snes:LOROM",
        "hirom": "snes:HIROM",
        "exhirom": "snes:EXHIROM",
        "sa1": "snes:SA1",
        "sms": "master_system:MASTER_SYSTEM",
        "gg": "master_system:GAME_GEAR",
        "gb": "game_boy:GAME_BOY",
        "md": "mega_drive:MEGA_DRIVE",
        "nds": "nds:NDS",
        "n64": "n64:N64",
        "plain": "platform:PLAIN",
    },
)
