"""Addresses, pointers and growth on the GBA's and the SNES's kinds of image, and the seams that hold them."""

import ast
import random
import re
import struct

import art
import pytest
from images import POINTERS, gba_image, snes_image
from support import ROOT, apply_patch, run

import retropack
from retropack.codecs import CODECS
from retropack.games import GAMES
from retropack.platforms import PLATFORMS
from retropack.platforms.image import Image

TILES = art.gba_tiles()
NOISE = random.Random(4).randbytes(len(TILES))
PACKED = retropack.compress(TILES, "lz10")
MIB = 1 << 20


def snes(size, header, mode):
    rom = bytearray(size)
    rom[header : header + 32] = b"STAND-IN".ljust(21) + bytes([mode, 2, 12, 1, 0, 0x33, 0]) + b"\xff\xff\0\0"
    return rom


def multiboot():
    rom, offsets = gba_image([retropack.compress(TILES[32 * n :], "lz10") for n in range(6)], padding=0)
    rom = bytearray(rom)
    rom[0xC0:POINTERS] = bytes(POINTERS - 0xC0)
    struct.pack_into("<6I", rom, POINTERS, *(0x02000000 + offset for offset in offsets))
    return rom, offsets


@pytest.mark.parametrize(
    ("kind", "address", "offset"),
    [
        ("gba", 0x0A000100, 0x100),
        ("gba", 0x0DFFFFFF, 0x1FFFFFF),
        ("gba", 0x0E000000, None),
        ("multiboot", 0x0203FFFF, 0x3FFFF),
        ("multiboot", 0x08000000, None),
        ("exhirom", 0xC00000, 0),
        ("exhirom", 0x808000, 0x8000),
        ("exhirom", 0x412000, 0x412000),
        ("exhirom", 0x00FFC0, 0x40FFC0),
        ("exhirom", 0x3F8000, 0x7F8000),
        ("exhirom", 0x7E8000, None),
        ("sa1", 0x008000, 0),
        ("sa1", 0x208000, 0x100000),
        ("sa1", 0x808000, 0x200000),
        ("sa1", 0xBFFFFF, 0x3FFFFF),
        ("sa1", 0xC12000, 0x12000),
        ("sa1", 0x400000, None),
    ],
)
def test_addresses(kind, address, offset):
    assert PLATFORMS[kind].offset(address) == offset


@pytest.mark.parametrize("kind", ["gba", "multiboot", "lorom", "hirom", "exhirom", "sa1"])
def test_every_offset_has_an_address_that_leads_back(kind):
    platform = PLATFORMS[kind]
    offsets = range(0, platform.largest, 4099)
    assert [platform.offset(platform.address(offset)) for offset in offsets] == list(offsets)


def test_kinds_are_known_by_their_content():
    extended = snes(6 * MIB, 0x40FFC0, 0x35)
    extended[0xFFC0:0x10000] = extended[0x40FFC0:0x410000]
    images = [gba_image([PACKED])[0], multiboot()[0], extended, snes(2 * MIB, 0x7FC0, 0x23), snes(MIB, 0x7FC0, 0x20)]
    assert [Image(rom).platform.name for rom in images] == ["gba", "multiboot", "exhirom", "sa1", "lorom"]


def test_a_moved_streams_pointers_keep_their_mirrors():
    rom, (offset,) = gba_image([PACKED])
    rom = bytearray(rom)
    struct.pack_into("<2I", rom, POINTERS + 4, 0x0A000000 + offset, 0x0C000000 + offset)
    new = retropack.replace(rom, NOISE, offset, relocate=True).rom
    assert struct.unpack_from("<3I", new, POINTERS) == tuple(base + len(rom) for base in (8 << 24, 10 << 24, 12 << 24))


def test_a_multiboot_image_grows_past_its_variables():
    rom, offsets = multiboot()
    struct.pack_into("<I", rom, 0x100, 0x02020000)
    edited = retropack.replace(rom, NOISE, address=0x02000000 + offsets[0], relocate=True)
    assert struct.unpack_from("<I", edited.rom, POINTERS) == (0x02020000,)
    assert retropack.decompress(edited.rom, offset=0x20000) == NOISE
    assert "heap" in edited.replacement.warnings[-1]


def test_a_patch_leaves_out_the_copier_header_of_an_image_whose_kind_was_named(here):
    rom = bytearray(snes_image("lorom", {0x1000: PACKED}))
    rom[0x7FC0:0x7FE0] = bytes(32)
    (here / "a.smc").write_bytes(bytes(512) + rom)
    (here / "new").write_bytes(bytes(len(TILES)))
    run("replace", "a.smc", "new", "--address", "80:9000", "--image", "lorom", "-o", "b.smc", "--patch", "a.bps")
    assert apply_patch((here / "a.bps").read_bytes(), bytes(rom)) == (here / "b.smc").read_bytes()[512:]


@pytest.mark.parametrize("package", ["rom", "project", "cli"])
def test_commands_branch_on_no_console_game_or_format(package):
    """The import contract keeps their modules out. This keeps their names out, but for help texts."""
    names = {*PLATFORMS, *GAMES, *CODECS} - {"raw", "plain"}
    found = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "src/retropack" / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert found == []


def test_every_unchecked_loop_says_what_makes_it_safe():
    pattern = re.compile(r"^(?! *# ).*\n *@cython.boundscheck\(False\)$\n.*", re.MULTILINE)
    assert [path for path in (ROOT / "src").rglob("*.py") if pattern.search(path.read_text("utf-8"))] == []


def test_a_palette_at_an_address_may_be_packed(here):
    rom, (tiles, palette) = gba_image([PACKED, retropack.compress(art.palette() * 16, "lz10")])
    (here / "a.gba").write_bytes(rom)
    run("decompress", "a.gba", "--offset", tiles, "--layout", "gba4", "--palette", 0x08000000 + palette, "-o", "a.png")
    assert (here / "a.png").read_bytes() == retropack.to_png(TILES, "gba4", palette=art.palette())
