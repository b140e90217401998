"""N64 images, judged by ipl3checksum, crunch64 and n64img."""

import io
import struct
from array import array
from pathlib import Path

import pytest
from ds import code, noise
from PIL import Image
from support import apply_patch, judge, run

import retropack

PLACES = {"yaz0": 0x2002, "yay0": 0x80010, "mio0": 0x101100}
RAW = code(0x1000)
FLAT = bytes(range(64)) * 64
ORDERS = {"z64": "B", "v64": "H", "n64": "I"}


def checksum(rom, chip):
    sums = judge("ipl3checksum")
    return struct.pack(">2I", *sums.calculateChecksum(bytes(rom), getattr(sums.CICKind, f"CIC_{chip}")))


def image(chip="6102_7101"):
    rom = bytearray(noise(0x104000))
    rom[:4], rom[0x20:0x34] = b"\x80\x37\x12\x40", b"EXAMPLE".ljust(20)
    for format, offset in PLACES.items():
        packed = getattr(judge("crunch64"), format).compress(RAW)
        rom[offset : offset + len(packed)] = packed
    rom[0x10:0x18] = checksum(rom, chip)
    return bytes(rom)


def swapped(rom, order):
    words = array(ORDERS[order], rom)
    words.byteswap()
    return words.tobytes()


@pytest.mark.parametrize(("order", "format"), list(zip(ORDERS, PLACES, strict=True)))
def test_each_byte_order_is_read_and_kept(order, format):
    rom, offset = image(), PLACES[format]
    hits = {hit.format: hit for hit in retropack.scan(swapped(rom, order))}
    assert {name: hit.offset for name, hit in hits.items()} == PLACES
    file, change = retropack.replace(swapped(rom, order), FLAT, address=0xB0000000 + offset)
    new, end = swapped(file, order), offset + hits[format].packed_size
    assert getattr(judge("crunch64"), format).decompress(new[offset:end]) == FLAT
    assert not any(new[offset + change.packed_size : end])
    assert new == rom[:0x10] + checksum(new, "6102_7101") + rom[0x18:offset] + new[offset:end] + rom[end:]


@pytest.mark.parametrize("chip", ["X103", "X105", "X106"])
def test_the_checksum_of_each_other_chip(chip):
    rom = image(chip)
    new, change = retropack.replace(rom, FLAT, PLACES["yaz0"])
    assert (new[0x10:0x18], change.warnings) == (checksum(new, chip), ())
    assert new[0x10:0x18] != rom[0x10:0x18]


def test_an_unknown_checksum_is_left():
    rom = image()[:0x10] + bytes(8) + image()[0x18:]
    new, change = retropack.replace(rom, FLAT, PLACES["yaz0"])
    assert new[:0x1000] == rom[:0x1000]
    assert "no known CIC" in change.warnings[0]


def test_what_does_not_fit_is_refused():
    with pytest.raises(retropack.LimitError, match="cannot be relocated"):
        retropack.replace(image(), noise(0x1000), PLACES["mio0"], relocate=True)


@pytest.mark.parametrize("kind", ["RGBA16", "RGBA32", "IA4", "IA8", "IA16", "I4", "I8", "CI4", "CI8"])
def test_textures_look_as_n64img_draws_them(kind, tmp_path):
    bits = int(kind.lstrip("RGBAIC"))
    raw, palette = noise(32 * bits), noise(2 << bits, 1) if "C" in kind else None
    theirs = getattr(judge("n64img.image"), kind)(raw, 32, 8)
    if palette:
        theirs.set_palette(palette)
    theirs.write(tmp_path / "theirs.png")
    layout = f"n64-{kind.lower()}"
    ours = retropack.to_png(raw, layout, width=32, palette=palette)
    files = io.BytesIO(ours), tmp_path / "theirs.png"
    pixels = [Image.open(file).convert("RGBA").convert("RGB" if palette else "RGBA").tobytes() for file in files]
    # They widen a channel by scaling it, and we by repeating its bits.
    assert max(abs(a - b) for a, b in zip(*pixels, strict=True)) <= 1
    if not palette:
        assert retropack.from_png((tmp_path / "theirs.png").read_bytes(), layout) == raw


def test_a_texture_goes_out_and_in(here):
    rom = swapped(image(), "v64")
    Path("game.v64").write_bytes(rom)
    look = ("--offset", PLACES["yay0"], "--layout", "n64-rgba16", "--width", 64)
    run("decompress", "game.v64", *look, "-o", "wall.png")
    picture = Image.open("wall.png").convert("RGBA")
    picture.paste((255, 0, 0, 255), (0, 0, 64, 16))
    picture.save("wall.png")
    run("replace", "game.v64", "wall.png", *look, "--patch", "wall.bps")
    new = swapped(apply_patch(Path("wall.bps").read_bytes(), rom), "v64")
    assert retropack.decompress(new, offset=PLACES["yay0"]) == b"\xf8\x01" * 1024 + RAW[2048:]
    assert new[0x10:0x18] == checksum(new, "6102_7101")


def test_extract_and_build(here):
    rom = swapped(image(), "n64")
    Path("game.n64").write_bytes(rom)
    assert len(retropack.extract("game.n64", "mod").files) == len(PLACES)
    retropack.build("mod", "same.n64")
    assert Path("same.n64").read_bytes() == rom
