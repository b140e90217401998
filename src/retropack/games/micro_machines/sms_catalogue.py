"""The streams and tables of the Master System release. Maxim's disassembly and editor worked them out.

Places are offsets in an image without a copier header.
"""

from functools import cache
from typing import NamedTuple

from retropack.games.tables import rows
from retropack.platforms.master_system import BANK

SIZE = 0x40000
WINDOW = 0x8000  # where the game pages a bank in


class Pointer(NamedTuple):
    """Where the two bytes of an address are, and the number of its bank, which many pointers may share."""

    low: int
    high: int
    bank: int

    def target(self, rom: memoryview) -> int | None:
        address = rom[self.low] | rom[self.high] << 8
        return rom[self.bank] * BANK + address - WINDOW if WINDOW <= address < WINDOW + BANK else None


class Listed(NamedTuple):
    name: str
    kind: str  # track_tiles, layout, behaviour, walls, tiles3, tiles4, map or program
    offset: int
    room: int
    size: int
    crc32: int  # of the raw bytes
    pointers: tuple[Pointer, ...]
    track_type: int | None
    palette: str  # of a picture in the menus
    across: int | None
    map_width: int | None  # if it is drawn through the map that has its name and "_map"


class TrackType(NamedTuple):
    name: str
    blocks: int  # how many blocks of 12x12 tiles it has
    tiles: int = 256  # how many tiles the game loads


TRACK_TYPES = (
    TrackType("sportscars", 64),
    TrackType("four_by_four", 53),
    TrackType("powerboats", 51),
    TrackType("turbo_wheels", 64),
    TrackType("formula_one", 64),
    TrackType("warriors", 51),
    TrackType("tanks", 55),
    TrackType("rufftrux", 59, tiles=192),
)
TRACK_BANKS = 0x3E3A  # a byte for each type
BLOCK_TABLES = 0x4225  # 64 bytes for each type
TRACK_PALETTES = 0x17EC2  # an address in this same bank for each type
# A type's bank begins with a table of addresses. These are places in that bank.
LAYOUT_POINTERS = (4, 6, 8, 10)
FLAGS_POINTER = 0x10
BLOCKS = 0x80

# The offset and size of what the menus keep unpacked.
MENU_PALETTES = {"menus": (0xBF3E, 32, "bgr222"), "menus_game_gear": (0xBF80, 64, "bgr444")}
PLAIN_MAPS = {
    "small_logo_map": (0x13F38, 24),
    "micro_machines_text_map": (0x13F50, 24),
    "challenge_text_map": (0x2B4BA, 16),
    "head_to_head_text_map": (0x2B5BE, 20),
}

# What the disassembly marks as filler: the start, the length and the CRC that shows it to be still unused.
FILLER = (
    (0x0C014, 108, 0xFD6CC043),
    (0x0FFD3, 44, 0x9AC38E3D),
    (0x10014, 108, 0x725BEDBD),
    (0x13F68, 151, 0x021C30BA),
    (0x14014, 108, 0x3D1E301B),
    (0x17FD2, 45, 0x40517DB0),
    (0x18014, 108, 0xCE2165B9),
    (0x1BF45, 186, 0x4960E4F8),
    (0x1C014, 108, 0x9EA0524D),
    (0x1FB81, 1150, 0x8DB63C94),
    (0x20014, 108, 0x8C779D6C),
    (0x23FB7, 72, 0x051CC1CC),
    (0x24014, 108, 0x8C779D6C),
    (0x27EFB, 260, 0xEFD25577),
    (0x28014, 108, 0x8C779D6C),
    (0x2BE8B, 372, 0x91AF7AF4),
    (0x3BD0F, 752, 0x5ED6080E),
    (0x3FF79, 134, 0x0D6A3F43),
)


@cache
def streams() -> dict[str, Listed]:
    return {
        name: Listed(
            name,
            kind,
            int(offset, 16),
            int(room),
            int(size),
            int(crc, 16),
            tuple(Pointer(*(int(at, 16) for at in each.split(":"))) for each in pointers.split(",") if each),
            _number(track_type),
            palette,
            _number(across),
            _number(map_width),
        )
        for name, kind, offset, room, size, crc, pointers, track_type, palette, across, map_width in rows(
            __package__, "sms.tsv"
        )
    }


@cache
def by_content() -> dict[tuple[int, int], str]:
    """The names, by the size and the CRC of the raw bytes."""
    return {(each.size, each.crc32): each.name for each in streams().values()}


def _number(text: str) -> int | None:
    return int(text) if text else None
