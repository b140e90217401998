"""Fuzz targets for the images that hold files. The seeds are small, so that most changes fall in their tables."""

import struct
import tempfile
from itertools import accumulate, pairwise
from pathlib import Path

import retropack
from retropack.containers import ds_header
from retropack.containers.ds_cartridge import PARAMETERS_END
from retropack.platforms.image import Image
from retropack.rom.files import Tree

TEXT = b"retropack" * 6
ARM9_ADDRESS = 0x02000000
BANNER = b"\1\0" + bytes(0x83E)  # too long for a seed, so it follows every cartridge


def cartridge(data: bytes) -> object:
    """The first two bytes choose a file and its new size. The rest is the start of a DS image."""
    return _replaced(data[2:].ljust(0x300, b"\xff") + BANNER, "nds", data[:2])


def archive(data: bytes) -> object:
    """The same for a NARC, packed or not."""
    return _replaced(data[2:], None, data[:2])


def pictures(data: bytes) -> object:
    """However odd the graphics files in a sound NARC are, it is extracted, and built again as it was."""
    file = _narc(data.split(b"|")[:8])
    try:
        retropack.scan(file)
    except retropack.Error:
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "old").write_bytes(file)
        try:
            done = retropack.extract(folder / "old", folder / "mod")
            retropack.build(folder / "mod", folder / "new")
        except retropack.Error as error:
            raise AssertionError("one odd file keeps the others in") from error
        assert (folder / "new").read_bytes() == file
    return done


def _replaced(image: bytes, kind: str | None, choice: bytes) -> object:
    """Replace one file. Those that neither hold it nor lie in it must keep their bytes."""
    before = _files(image, kind)
    if not before:
        return None
    path = sorted(before)[choice[0] % len(before)]
    new, change = retropack.replace(image, TEXT * choice[1], path=path, image=kind, goal="fast")
    try:
        after = _files(new, kind)
    except retropack.Error as error:
        raise AssertionError("our own image is refused") from error
    for other, stored in before.items():
        related = f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/")
        assert related or after[other] == stored
    return retropack.scan(new, image=kind), change, retropack.make_patch(image, new)


def _files(image: bytes, kind: str | None) -> dict[str, bytes]:
    return {file.path: bytes(file.stored) for file, _, _ in Tree(Image(image, kind)).walk() if file.path}


def _extents(start: int, parts: list[bytes]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, parts), initial=start)))


def _section(magic: bytes, content: bytes) -> bytes:
    return magic + struct.pack("<I", 8 + len(content)) + content


def _framed(magic: bytes, *sections: bytes) -> bytes:
    body = b"".join(sections)
    return magic + struct.pack("<2HI2H", 0xFFFE, 0x100, 16 + len(body), 16, len(sections)) + body


def _names(first: int) -> bytes:
    """The files a and d/b."""
    return struct.pack("<I2HI2H", 16, first, 2, 23, first + 1, 0xF000) + b"\1a\x81d\1\xf0\0\1b\0"


def _narc(members: list[bytes], names: bytes = b"\4\0\0\0\0\0\1\0") -> bytes:
    table = struct.pack("<I", len(members)) + b"".join(struct.pack("<2I", *each) for each in _extents(0, members))
    return _framed(b"NARC", _section(b"BTAF", table), _section(b"BTNF", names), _section(b"GMIF", b"".join(members)))


def _cartridge() -> bytes:
    files = [retropack.compress(TEXT, "blz"), retropack.compress(TEXT, "lz10"), _narc([b"data"])]
    overlay = struct.pack("<8I", 0, ARM9_ADDRESS, len(TEXT), 0, 0, 0, 0, 1 << 24 | len(files[0]))
    parts = [bytes(8) + PARAMETERS_END, b"arm7", _names(1), bytes(8 * len(files)), overlay, *files]
    extents = _extents(ds_header.SIZE, parts)
    parts[3] = b"".join(struct.pack("<2I", *each) for each in extents[5:])
    header = bytearray(ds_header.SIZE)
    for field, (start, end) in zip((ds_header.ARM9, ds_header.ARM7), extents[:2], strict=True):
        struct.pack_into("<4I", header, field, start, ARM9_ADDRESS, ARM9_ADDRESS, end - start)
    for field, (start, end) in zip((ds_header.NAMES, ds_header.FILES, ds_header.OVERLAYS9), extents[2:5], strict=True):
        struct.pack_into("<2I", header, field, start, end - start)
    ds_header.put(header, ds_header.BANNER, 0x300)
    ds_header.put(header, ds_header.USED, 0x300 + len(BANNER))
    header[ds_header.LOGO_CRC : ds_header.HEADER_CRC] = ds_header.LOGO
    return bytes(header) + b"".join(parts)


def _graphics(bits: int, kind: int) -> bytes:
    depth, pixels = 2 + bits // 4, bytes(range(100)) + bytes(28)
    slots = _section(b"PMCP", struct.pack("<2HIH", 1, 0xBEEF, 8, 2))
    palette = _section(b"TTLP", struct.pack("<4I", depth, 0, 32, 16) + pixels[:32])
    sheet = _section(b"RAHC", struct.pack("<2H5I", 8 // bits, 2, depth, 0, 0, len(pixels), 24) + pixels)
    cells = _section(b"NRCS", struct.pack("<4HI4H", 16, 16, bits == 8, kind, 8, 0, 0x2001, 0x2401, 1))
    return b"|".join((_framed(b"RLCN", palette, slots), _framed(b"RGCN", sheet), _framed(b"RCSN", cells)))


def seeds(name: str) -> list[bytes]:
    if name == "pictures":
        return [_graphics(4, 0), _graphics(8, 1), _graphics(8, 2)]
    if name == "cartridge":
        return [bytes([k, 20]) + _cartridge() for k in range(7)]
    packed = retropack.compress(TEXT, "lz11")
    nested = _narc([b"LZ77" + packed, retropack.compress(_narc([packed, TEXT]), "lz10"), b""], _names(0))
    return [bytes([k, 20]) + file for k in range(4) for file in (nested, retropack.compress(nested, "lz10"))]


TARGETS = {target.__name__: target for target in (cartridge, archive, pictures)}
