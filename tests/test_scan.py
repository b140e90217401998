import json
import random
import struct
import zlib

import art
import gba
import images
import pytest
from cases import SAMPLES, patterned
from support import SHARED, judge, needs_shared, run

import retropack
from retropack.games.dkc3 import catalogue
from retropack.platforms.image import Image

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
NINTENDO = ["lz10", "lz11", "gba-rle", "gba-huffman", "gba-diff8", "gba-diff16"]
MAP = retropack.compress(art.tilemap(), "dkc3-tilemap", "original")


def check_all_found(streams):
    rom, offsets = images.gba_image(streams)
    hits = retropack.scan(rom)
    assert [hit.offset for hit in hits] == offsets
    for number, (hit, packed) in enumerate(zip(hits, streams, strict=True)):
        stream = retropack.read(packed)
        assert hit[1:4] == (stream.format, stream.packed_size, len(stream.data))
        assert hit.pointers == (gba.SOURCE_POINTER,) * (number == 0) + (images.POINTERS + 4 * number,)


@pytest.mark.parametrize("format", NINTENDO)
def test_every_stream_that_is_pointed_to_is_found(format):
    rng = random.Random(1)
    raws = (
        [raw for raw in SAMPLES.values() if raw]
        + [rng.randbytes(size) for size in (4, 32, 5000)]
        + [bytes(9), bytes(70000)]
    )
    check_all_found(
        [retropack.compress(raw, format) for raw in raws + [patterned(rng, rng.randrange(1, 3000)) for _ in range(150)]]
    )


@needs_shared
def test_real_assets_from_other_packers():
    nds = judge("hacktools.nds")
    raws = [path.read_bytes() for path in sorted(SHARED.glob("corpus/gba/*"))]
    streams = [
        nds.compress(raw, nds.CompressionType[kind])
        for raw in raws[5:]
        for kind in ("LZ10", "LZ11", "RLE", "Huff4", "Huff8")
    ]
    streams += [path.read_bytes() for name in NINTENDO for path in sorted(SHARED.glob(f"vectors/{name}/*.bin"))]
    check_all_found(streams + [retropack.compress(raw, "gba-auto") for raw in raws])


def test_a_stream_stored_without_packing_and_one_that_overruns():
    tiles = art.gba_tiles(16)
    stored = b"\x10\0\2\0" + b"".join(b"\0" + tiles[at : at + 8] for at in range(0, 512, 8))
    overrunning = b"\x10\xff\x01" + retropack.compress(tiles + bytes(40), "lz10")[3:]
    check_all_found([stored, overrunning])


def test_noise_and_raw_assets_give_at_most_one_hit_in_8_mib():
    rng = random.Random(1)
    raws = [art.gba_tiles(256), art.tile_bank(), art.tilemap(), art.snes_tiles(), art.palette(256)]
    raws += [path.read_bytes() for path in sorted(SHARED.glob("corpus/gba/*"))]
    rom = gba.caller(0, 0)
    while len(rom) < 8 << 20:
        rom += rng.choice(raws) + rng.randbytes(rng.randrange(20000))
    assert len(retropack.scan(rom)) <= 1
    doubtful = retropack.scan(rom, all=True)
    assert sum(not hit.convincing for hit in doubtful) > 100


def test_filters_and_files_without_pointers():
    streams = [
        retropack.compress(art.gba_tiles(count), format) for count, format in ((32, "lz10"), (64, "gba-huffman"))
    ]
    data = b"odd" + streams[0] + b"text" + streams[1] + MAP
    assert [(hit.format, hit.address) for hit in retropack.scan(data)] == [
        ("lz10", None),
        ("gba-huffman", None),
        ("dkc3-tilemap", None),
    ]
    assert [hit.offset for hit in retropack.scan(data, formats=["lz10"])] == [3]
    assert [hit.size for hit in retropack.scan(data, min_size=1025, max_size=2000)] == [1792]
    assert retropack.scan(b"") == []
    with pytest.raises(retropack.OptionError, match="zx0 has nothing to be found by"):
        retropack.scan(data, formats=["zx0"])


@pytest.mark.parametrize(
    ("kind", "address", "offset"),
    [
        ("hirom", 0xCCFECD, 0x0CFECD),
        ("hirom", 0x4C0000, 0x0C0000),
        ("hirom", 0x018000, 0x018000),
        ("hirom", 0x017FFF, None),
        ("hirom", 0x7E8000, None),
        ("hirom", 0xFF0000, None),
        ("lorom", 0x808000, 0),
        ("lorom", 0x03FFFF, 0x01FFFF),
        ("lorom", 0x830000, None),
    ],
)
def test_snes_addresses(kind, address, offset):
    for header in (b"", bytes(512)):
        image = Image(header + images.snes_image(kind, {}))
        assert image.kind == kind
        if offset is None:
            with pytest.raises(retropack.DataError, match=r"address \$..:.... is"):
                image.offset(address)
        else:
            assert image.offset(address) == image.offset(image.address(len(header) + offset)) == len(header) + offset


@pytest.mark.parametrize("kind", ["lorom", "hirom"])
def test_snes_tilemaps_with_and_without_a_copier_header(kind):
    large = retropack.compress(art.tilemap(128, 64), "dkc3-tilemap")
    rom = images.snes_image(
        kind, {0x12345: MAP, 0x2FFF0: retropack.compress(art.tilemap(), "dkc3-tilemap"), 0x40000: large}
    )
    hits = retropack.scan(rom)
    assert [(hit.offset, hit.size) for hit in hits] == [(0x12345, 1792), (0x2FFF0, 1792), (0x40000, 16384)]
    assert retropack.scan(bytes(512) + rom) == [hit._replace(offset=hit.offset + 512) for hit in hits]


def test_a_large_tilemap_that_is_nearly_all_left_out_is_doubtful():
    tiles = struct.pack("<8H", 700, 3, 95, 410, 12, 860, 57, 233)
    rom = images.snes_image("lorom", {0x12345: retropack.compress(tiles.ljust(0x4000, b"\0"), "dkc3-tilemap")})
    assert retropack.scan(rom) == []
    assert 0x12345 in [hit.offset for hit in retropack.scan(rom, all=True)]


def test_dkc3_assets_are_named_from_the_loader():
    hits = {hit.name: hit for hit in retropack.scan(images.dkc3_image())}
    assert hits.keys() == images.DKC3_ASSETS.keys()
    assert hits["k3"][:2] == (0x2867D8, "dkc3-tilemap")
    assert (hits["k3"].pointers, hits["k3"].address, hits["k3"].unmodified) == ((0x3D2254,), 0xE867D8, False)
    assert (hits["k3_tiledata"].format, len(hits["gameover_screen"].pointers)) == ("dkc-graphics", 4)


def test_an_entry_that_a_hack_added_is_found():
    rom = bytearray(images.dkc3_image())
    rom[0x100000:0x100200] = retropack.compress(b"new" * 50, "dkc-graphics").ljust(0x200)
    struct.pack_into("<H", rom, 0x3D1B03, 0xF00)
    rom[0x3D2A03:0x3D2A0B] = images.entry("dkc-graphics", 0x100000, 0x2000, 150) + b"\0"
    assert [(hit.size, hit.pointers) for hit in retropack.scan(rom) if not hit.name] == [(150, (0x3D2A03,))]


def test_a_hack_with_its_own_title_is_known_by_its_entries():
    assets = {asset.name.lower(): bytes(2) for asset in catalogue.assets() if asset.entries}
    assert len([hit for hit in retropack.scan(images.dkc3_image(assets, title="MY HACK")) if hit.name]) >= len(assets)


def with_crc(raw, crc):
    """Change the last four bytes so that the CRC32 is `crc`: shift the register back through 32 bits."""
    value = crc ^ 0xFFFFFFFF
    for _ in range(32):
        value = (value ^ 0xEDB88320) << 1 & 0xFFFFFFFF | 1 if value >> 31 else value << 1
    return raw[:-4] + struct.pack("<I", value ^ zlib.crc32(raw[:-4]) ^ 0xFFFFFFFF)


def test_catalogue_crcs_are_counted_and_name_other_regions(here):
    raw = with_crc(art.tilemap(), catalogue.by_name()["k3"].crc32)
    (here / "usa.sfc").write_bytes(images.dkc3_image(images.DKC3_ASSETS | {"k3": raw}))
    assert "1 of the 201 assets" in run("scan", "usa.sfc").out
    packed = retropack.compress(raw, "dkc3-tilemap", "original")
    europe = images.snes_image("hirom", {0x123456: packed, 0x200000: MAP}, 0x400000, "DONKEY KONG COUNTRY 3", 2)
    assert [hit.name for hit in retropack.scan(europe)] == ["k3", None]
    assert run("decompress", "-", "--asset", "K3", stdin=europe).stdout == raw


@needs_shared
def test_the_catalogue_is_the_published_one():
    rows = [line.split("\t") for line in (SHARED / "facts/dkc3-usa-assets.tsv").read_text().splitlines()[1:]]
    assert [(asset.name, asset.offset, asset.room, asset.crc32) for asset in catalogue.assets()] == [
        (row[2], int(row[5], 16), int(row[7]), int(row[12], 16)) for row in rows
    ]


def test_the_command_line(here):
    rom, offsets = images.gba_image([retropack.compress(art.gba_tiles(), "lz10")] * 2)
    (here / "game.gba").write_bytes(rom)
    listed = json.loads(run("scan", "game.gba", "--json", "-f", "lz10").out)
    assert listed[1] == {
        "offset": offsets[1],
        "format": "lz10",
        "packed_size": listed[0]["packed_size"],
        "size": 2048,
        "pointers": [0x204],
        "address": gba.ROM + offsets[1],
        "convincing": True,
    }
    assert "0x002000  0x08002000  lz10" in run("scan", "game.gba").out
    for address in ("0x08002000", "0x0A002000"):
        assert run("decompress", "game.gba", "--address", address, "-o", "-").stdout == art.gba_tiles()
    assert "outside the cartridge" in run("info", "game.gba", "--address", "0x2000", status=1).err
    assert "one of" in run("info", "game.gba", "--address", "0x08002000", "--offset", "0", status=2).err

    (here / "dkc3.smc").write_bytes(bytes(512) + images.dkc3_image())
    for place in (["--address", "$E8:67D8"], ["--asset", "k3"], ["--offset", "0x2869D8"]):
        assert run("decompress", "dkc3.smc", *place, "-o", "-").stdout == art.tilemap()
    assert "did you mean k3_tiledata" in run("info", "dkc3.smc", "--asset", "k3_tiles", status=2).err
    assert "single quotes" in run("info", "dkc3.smc", "--address", ":67D8", status=2).err
