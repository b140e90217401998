"""Small images with scenes that are written by hand, and a renderer of the tests' own to judge them."""

import hashlib
import random
import struct
from pathlib import Path

import numpy as np
from PIL import Image

import retropack

SLOT = 0x4000  # each asset has this much room, so that nothing need be relocated
MANIFEST = Path("mod/retropack.toml")


def some_tiles(count, size=32, seed=1):
    """A blank tile, and then noise."""
    return bytes(size) + random.Random(seed).randbytes(size * (count - 1))


def words(values, order="<"):
    return struct.pack(f"{order}{len(values)}H", *values)


def colours(count):
    """Different BGR555 colours."""
    return words(random.Random(2).sample(range(1, 0x8000), count))


class Game:
    """`assets` maps names to their bytes and their keys. Those without a format are packed, and may grow."""

    def __init__(self, assets, scenes, **extracting):
        self.raws = {name: raw for name, (raw, _) in assets.items()}
        self.offsets = {name: 0x1000 + k * SLOT for k, name in enumerate(assets)}
        self.stored = {name for name, (_, keys) in assets.items() if 'format = "raw"' in keys}
        rom = bytearray(0x1000 + len(assets) * SLOT)
        rom[3], rom[0xB2], rom[0xBD] = 0xEA, 0x96, -(0x96 + 0x19) & 0xFF
        tables = []
        for k, (name, (raw, keys)) in enumerate(assets.items()):
            packed = raw if name in self.stored else retropack.compress(raw, "lz10")
            rom[self.offsets[name] : self.offsets[name] + len(packed)] = packed
            struct.pack_into("<I", rom, 0x200 + 4 * k, 0x08000000 + self.offsets[name])
            keys += f"\nsize = {len(raw)}" if name in self.stored else '\nformat = "lz10"'
            tables.append(f'[[asset]]\nname = "{name}"\noffset = {self.offsets[name]}\n{keys}\n')
        Path("game.gba").write_bytes(rom)
        top = f'version = 1\nsource = "../game.gba"\nkind = "gba"\nsha256 = "{hashlib.sha256(rom).hexdigest()}"\n'
        MANIFEST.parent.mkdir()
        MANIFEST.write_text("\n".join([top, *tables, *(f"[[scene]]\n{scene}\n" for scene in scenes)]))
        self.extract(**extracting)

    def extract(self, **options):
        return retropack.extract("game.gba", "mod", **options)

    def build(self):
        """The assets, as the built image has them."""
        changes = retropack.build("mod", "new.gba", relocate=True)
        self.warnings = "\n".join(warning for change in changes.values() for warning in change.warnings)
        rom = Path("new.gba").read_bytes()
        found = {}
        for k, (name, raw) in enumerate(self.raws.items()):
            offset = struct.unpack_from("<I", rom, 0x200 + 4 * k)[0] - 0x08000000
            found[name] = rom[offset:][: len(raw)] if name in self.stored else retropack.decompress(rom, offset=offset)
        return found


def change_manifest(old, new):
    assert old in MANIFEST.read_text()
    MANIFEST.write_text(MANIFEST.read_text().replace(old, new))


def indices(file):
    with Image.open(f"mod/{file}") as picture:
        return np.array(picture)


def looks(file):
    with Image.open(f"mod/{file}") as picture:
        return np.array(picture.convert("RGB"))


def save(file, pixels, mode="P"):
    """Put indices in the place of a picture's, and save it in some mode. Returns how it looks."""
    with Image.open(f"mod/{file}") as old:
        picture = Image.fromarray(pixels)
        picture.putpalette(old.getpalette())
    picture.convert(mode).save(f"mod/{file}")
    return looks(file)


def dab(file, x, y, mode="P"):
    """Give a pixel another colour of its row of 4 or more, never the first. Returns the picture's indices."""
    pixels = indices(file)
    pixels[y, x] = pixels[y, x] & 0xFC | pixels[y, x] % 4 % 3 + 1
    save(file, pixels, mode)
    return pixels


def gba_screen(tiles, entries, width):
    """The indices that a GBA shows for a map of 4-bit tiles."""
    entries = struct.unpack(f"<{len(entries) // 2}H", entries)
    screen = np.zeros((len(entries) // width * 8, width * 8), np.uint8)
    for (y, x), _ in np.ndenumerate(screen):
        entry = entries[y // 8 * width + x // 8]
        column, row = x % 8 ^ 7 * (entry >> 10 & 1), y % 8 ^ 7 * (entry >> 11 & 1)
        screen[y, x] = entry >> 12 << 4 | tiles[(entry & 1023) * 32 + row * 4 + column // 2] >> column % 2 * 4 & 15
    return screen
