"""A replacement never writes over bytes that anything else may use."""

import random
import struct
from pathlib import Path

import art
import pytest
from images import POINTERS, gba_image, snes_image
from support import run

import retropack
from retropack.rom.usage import Usage

TILES = art.gba_tiles()
NOISE = random.Random(4).randbytes(len(TILES))
PACKED = retropack.compress(TILES, "lz10")
FULL = 32 << 20


def add_asset(folder, text):
    manifest = Path(folder, "retropack.toml")
    manifest.write_text(manifest.read_text().replace("asset = []", "") + f"\n[[asset]]\n{text}\n")


@pytest.fixture(scope="module")
def full():
    """A cartridge that cannot grow. It ends in a stream, 16 KiB of noise and then zeros."""
    rom, (offset,) = gba_image([PACKED], padding=0)
    return rom.ljust(FULL, b"\0"), offset, len(rom)


@pytest.mark.parametrize("fill", [b"\0", b"\xff"])
def test_an_image_that_may_grow_does(fill):
    rom, (offset,) = gba_image([PACKED], padding=0)
    rom += fill * 0x10000
    edited = retropack.replace(rom, NOISE, offset, relocate=True)
    assert edited.replacement.offset == len(rom)
    assert edited.rom[offset : len(rom)] == rom[offset:]


def test_padding_is_used_only_where_the_image_cannot_grow(full):
    rom, offset, blank = full
    edited = retropack.replace(rom, NOISE, offset, relocate=True)
    assert len(edited.rom) == FULL
    assert blank < edited.replacement.offset <= blank + 20


@pytest.mark.parametrize("distance", [0x100, -0x100], ids=["into the zeros", "to data that runs into them"])
def test_zeros_that_a_pointer_may_reach_are_not_free(full, distance):
    rom, offset, blank = full
    rom = bytearray(rom)
    struct.pack_into("<I", rom, POINTERS + 4, 0x08000000 + blank + distance)
    with pytest.raises(retropack.LimitError, match="free"):
        retropack.replace(rom, NOISE, offset, relocate=True)


def test_an_asset_of_the_manifest_is_not_free_even_in_a_named_range(here):
    rom, (offset,) = gba_image([PACKED])
    table = len(rom) - 0x4000
    Path("a.gba").write_bytes(rom)
    retropack.extract("a.gba", "mod")
    add_asset("mod", f'name = "table"\noffset = {table}\nformat = "raw"\noptions = {{ size = 256 }}')
    retropack.extract("a.gba", "mod")
    Path(f"mod/{offset:06X}.png").write_bytes(retropack.to_png(NOISE, "gba4"))
    (moved,) = retropack.build("mod", "b.gba", relocate=True, free=[(table, len(rom))]).values()
    assert moved.offset == table + 256


def test_a_slot_ends_where_another_stream_starts():
    outer = b"\x30" + (131).to_bytes(3, "little") + b"\x7f" + b"abc"
    inner = retropack.compress(bytes(range(64)) * 8, "lz10")
    rom, (offset, _) = gba_image([outer, inner.ljust(125, b"\0") + b"\x80\0"])
    with pytest.raises(retropack.LimitError) as refusal:
        retropack.replace(rom, bytes(range(40)), offset)
    assert refusal.value.excess == 4 + 41 - len(outer)
    new = retropack.replace(rom, bytes(130), offset).rom
    assert new[offset + 8 :] == rom[offset + 8 :]


def test_a_range_that_reads_as_offsets_and_as_addresses_is_not_taken_for_live_data():
    tilemap = retropack.compress(art.tilemap(), "dkc3-tilemap")
    rom = snes_image("hirom", {0x20000: tilemap}, 4 << 20)
    with pytest.raises(retropack.Error, match="0x400000"):
        retropack.replace(rom, NOISE, 0x20000, "dkc3-tilemap", relocate=True, free=[(0x400000, 0x410000)])


def test_a_build_finds_out_once_what_is_in_use(here, monkeypatch):
    rom, offsets = gba_image([retropack.compress(TILES[32 * n :] + TILES[: 32 * n], "lz10") for n in range(5)])
    Path("a.gba").write_bytes(rom)
    retropack.extract("a.gba", "mod")
    for offset in offsets:
        Path(f"mod/{offset:06X}.png").write_bytes(retropack.to_png(NOISE, "gba4"))
    made, make = [], Usage.__init__
    monkeypatch.setattr(Usage, "__init__", lambda *arguments: made.append(make(*arguments)))
    moved = retropack.build("mod", "b.gba", relocate=True).values()
    places = sorted((each.offset, each.offset + each.packed_size) for each in moved)
    assert len(made) == 1
    assert len(places) == 5
    assert all(end <= start for (_, end), (start, _) in zip([(0, len(rom)), *places], places, strict=False))


def test_unpacked_data_is_served_by_every_command(here):
    rom, (offset,) = gba_image([TILES])
    Path("a.gba").write_bytes(rom)
    place = ("--offset", offset, "-f", "raw", "--size", len(TILES), "--layout", "gba4")
    run("decompress", "a.gba", *place, "-o", "a.png")
    assert retropack.from_png(Path("a.png").read_bytes(), "gba4") == TILES
    Path("a.png").write_bytes(retropack.to_png(NOISE, "gba4"))
    run("replace", "a.gba", "a.png", *place, "-o", "b.gba")
    assert Path("b.gba").read_bytes() == rom.replace(TILES, NOISE)

    retropack.extract("a.gba", "mod")
    add_asset("mod", f'name = "a"\noffset = {offset}\nformat = "raw"\noptions = {{ size = {len(TILES)} }}')
    retropack.extract("a.gba", "mod")
    Path("mod/a.bin").write_bytes(NOISE)
    retropack.build("mod", "c.gba")
    assert Path("c.gba").read_bytes() == Path("b.gba").read_bytes()


def test_an_asset_takes_options_and_a_goal(here):
    old = retropack.compress(NOISE, "zx0", version=1)
    Path("a.bin").write_bytes(bytes(16) + old)
    retropack.extract("a.bin", "mod")
    add_asset("mod", 'name = "a"\noffset = 16\nformat = "zx0"\noptions = { version = 1 }\ngoal = "fast"')
    retropack.extract("a.bin", "mod")
    assert Path("mod/a.bin").read_bytes() == NOISE
    Path("mod/a.bin").write_bytes(TILES)
    retropack.build("mod", "b.bin")
    assert Path("b.bin").read_bytes()[16:].startswith(retropack.compress(TILES, "zx0", "fast", version=1))


def test_replace_takes_the_options_for_reading_too():
    old = retropack.compress(NOISE, "micro-machines")
    new = retropack.replace(old, TILES, 0, "micro-machines", dialect="article").rom
    assert retropack.decompress(new, "micro-machines", dialect="article") == TILES


def test_overlapping_headers_are_not_all_unpacked(monkeypatch):
    rom = gba_image([])[0] + b"\x28\x00\x00\x03\x01\xc0\x00\x01" * 50_000
    unpacked, hit_at = [], retropack.platforms.image.Image.hit_at
    monkeypatch.setattr(
        retropack.platforms.image.Image, "hit_at", lambda *arguments: unpacked.append(0) or hit_at(*arguments)
    )
    retropack.scan(rom, all=True)
    assert len(unpacked) < 2500
