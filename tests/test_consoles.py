"""The Mega Drive and the Game Boy, short pointers on the SNES, and Super Mario World."""

import random
import struct
from functools import cache

import art
import pytest
from cases import SAMPLES
from console_images import (
    TABLE,
    gb_image,
    gb_sum,
    gb_word,
    laid_out,
    lorom_image,
    lorom_long,
    md_image,
    md_sum,
    smd,
    tiles,
)
from images import snes_image, with_checksum
from support import apply_patch, run

import retropack
from retropack.platforms.image import Image

NOISE = random.Random(9).randbytes(2048)
MAP = struct.pack(">320H", *(k // 2 if k % 40 < 23 else 0x2000 + k % 3 * 7 for k in range(320)))
MEMBERS = [("lc-lz2", {}), ("lc-lz2", {"little_endian": True}), ("lc-lz3", {}), ("hal", {})]
LEA = b"\x41\xf9"


def found(rom, **options):
    return [(hit.offset, hit.format, hit.options or {}) for hit in retropack.scan(rom, **options)]


def pointers(rom):
    return {hit.offset: hit.pointers for hit in retropack.scan(rom)}


def long(value):
    return struct.pack(">I", value)


def packed(format, count=6, **options):
    return [retropack.compress(tiles(seed), format, **options) for seed in range(count)]


@cache
def mega_drive():
    """Code loads the map and the moduled stream. A table, with other data in its top bytes, names the rest."""
    parts = {
        0x10000: retropack.compress(tiles(0), "nemesis"),
        0x11002: retropack.compress(tiles(1), "kosinski"),
        0x12004: retropack.compress(tiles(2, 6000), "kosinski", moduled=True),
        0x14006: retropack.compress(MAP, "enigma"),
        0x15008: retropack.compress(tiles(3), "rnc"),
        TABLE: long(0x07010000) + long(0x00011002) + long(0x09015008),
        0x400: LEA + long(0x12004) + b"\x21\x7c" + long(0x14006),
        0x800: bytes.fromhex("316a 0001 0000 316a"),  # move.w 1(a2),0(a0), which spells the first address too
    }
    return md_image(parts)


@pytest.mark.parametrize("form", [bytes, smd])
def test_a_mega_drive_image_is_scanned(form):
    image = Image(form(mega_drive()))
    assert (image.kind, image.title, image.offset(0xFF010000)) == ("md", "STAND-IN", 0x10000)
    assert [(hit.address, hit.format, hit.options, hit.pointers) for hit in retropack.scan(image.file)] == [
        (0x10000, "nemesis", None, (TABLE,)),
        (0x11002, "kosinski", None, (TABLE + 4,)),
        (0x12004, "kosinski", {"moduled": True}, (0x402,)),
        (0x14006, "enigma", None, (0x408,)),
        (0x15008, "rnc", None, (TABLE + 8,)),
    ]


def test_a_mega_drive_image_grows_and_is_mended():
    old = mega_drive()
    rom, change = retropack.replace(old, NOISE, 0x10000, "nemesis", relocate=True)
    assert (change.offset, change.pointers, len(rom)) == (0x20000, (TABLE,), 0x40000)
    assert retropack.decompress(rom, "nemesis", 0x20000) == NOISE
    assert (rom[TABLE : TABLE + 4], rom[0x800:0x808]) == (long(0x07020000), old[0x800:0x808])
    assert any("0x802" in warning for warning in change.warnings)
    assert (rom[0x1A4:0x1A8], rom[0x18E:0x190]) == (long(0x3FFFF), struct.pack(">H", md_sum(rom)))
    interleaved = retropack.replace(smd(old), NOISE, 0x10000, "nemesis", relocate=True).rom
    assert interleaved == smd(rom)
    assert apply_patch(retropack.make_patch(smd(old), interleaved), smd(old)) == interleaved


def test_operands_too_short_to_be_rewritten_get_a_warning():
    code = LEA + long(0x4000) + bytes.fromhex("43fa 3bf8 45f8 4000")  # lea $4000.l; lea $4000(pc); lea $4000.w
    rom = md_image({0x400: code, 0x4000: retropack.compress(tiles(0), "kosinski")})
    change = retropack.replace(rom, NOISE, 0x4000, "kosinski", relocate=True).replacement
    assert change.pointers == (0x402,)
    assert [warning.split(",")[0][-5:] for warning in change.warnings] == ["0x408", "0x40C"]


def test_a_plain_image_may_have_the_size_of_an_interleaved_one():
    rom = md_image({8: b"\xaa\xbb"}, 0x4200)
    assert Image(rom).rom == rom


def test_new_data_keeps_clear_of_save_ram():
    parts = {0x1B0: b"RA\xf8\x20" + long(0x20001) + long(0x23FFF), 0x400: LEA + long(0x8000)}
    rom = md_image({**parts, 0x8000: retropack.compress(tiles(0), "kosinski")})
    with pytest.raises(retropack.LimitError, match="no free space"):
        retropack.replace(rom, NOISE, 0x8000, "kosinski", relocate=True)


def test_code_and_tables_of_words_are_no_enigma_maps():
    rng = random.Random(4)
    data = struct.pack(">16384H", *(rng.choice([rng.randrange(12), rng.randrange(1 << 16)]) for _ in range(16384)))
    loads = b"".join(LEA + long(at) for at in range(0x8000, 0x10000, 256))
    assert found(md_image({0x400: loads, 0x8000: data})) == []


def test_many_maps_that_lie_apart_are_all_found():
    maps = laid_out([retropack.compress(MAP * 4, "enigma", "original")] * 60, 0x200, gap=40, alignment=2)
    assert found(md_image(maps)) == [(at, "enigma", {}) for at in maps]


@pytest.mark.parametrize("before", ["329f0605", "12454e7a08ed"])
def test_a_false_start_does_not_hide_the_stream_that_it_runs_into(before):
    """These bytes read as tokens, after which the walk falls into step with the real stream."""
    stream = retropack.compress(tiles(1), "micro-machines", "original")
    data = NOISE + bytes.fromhex(before) + stream + NOISE
    real = len(NOISE) + len(before) // 2
    assert retropack.read(data, "micro-machines", len(NOISE)).packed_size == len(before) // 2 + len(stream)
    assert found(data, image="sms") == [(real, "micro-machines", {})]
    assert [hit.offset for hit in retropack.scan(data, image="sms", all=True) if hit.convincing] == [real]


GB_SPELLINGS = {
    "bank after": lambda at: gb_word(at) + bytes([at >> 14]),
    "bank before": lambda at: bytes([at >> 14]) + gb_word(at),
    "bank less 3": lambda at: bytes([(at >> 14) - 3]) + gb_word(at),
    "code with a count": lambda at: b"\x21" + gb_word(at) + b"\x01\x10" + bytes([at >> 14]) + bytes(15),
    "code": lambda at: b"\x21" + gb_word(at) + b"\x11\x00\x80\x0e" + bytes([at >> 14]) + b"\xcd\x00\x20" + bytes(12),
}


def game_boy(spelling="bank after", format="lc-lz3"):
    """Three streams in each of two banks, at the same addresses."""
    starts = [bank * 0x4000 + k * 0x900 for bank in (4, 5) for k in range(3)]
    table = b"".join(map(GB_SPELLINGS[spelling], starts))
    return gb_image({**dict(zip(starts, packed(format), strict=True)), TABLE: table}), starts


@pytest.mark.parametrize("spelling", GB_SPELLINGS)
def test_a_game_boy_stream_moves_within_its_bank(spelling):
    old, starts = game_boy(spelling)
    step = len(GB_SPELLINGS[spelling](starts[0]))
    site = TABLE + 3 * step + (spelling != "bank after")
    assert found(old) == [(at, "lc-lz3", {}) for at in starts]
    rom, change = retropack.replace(old, NOISE, address=0x054000, format="lc-lz3", relocate=True)
    assert (change.offset >> 14, change.pointers) == (5, (site,))
    assert rom[site : site + 2] == gb_word(change.offset)
    assert retropack.decompress(rom, "lc-lz3", change.offset) == NOISE
    assert any("guess" in warning for warning in change.warnings)
    assert rom[0x14D:0x150] == old[0x14D:0x14E] + struct.pack(">H", gb_sum(rom))


def test_a_constant_is_no_pointer_to_the_start_of_a_game_boy_bank():
    rom, starts = game_boy()
    code = bytes(100).join([b"", b"\x21\x00\x40", b"\x01\x00\x49", b""])  # ld hl, $4000 and ld bc, $4900
    found = pointers(rom[:0x12000] + code + rom[0x12000 + len(code) :])
    assert (found[starts[0]], found[starts[1]]) == ((TABLE,), (TABLE + 3,))


def test_a_game_boy_stream_never_leaves_its_bank():
    rom, starts = game_boy()
    for free in ([], [(0x18000, 0x1C000)]):
        with pytest.raises(retropack.LimitError, match="no free space"):
            retropack.replace(rom, random.Random(1).randbytes(5000), starts[0], "lc-lz3", relocate=True, free=free)


@pytest.mark.parametrize(
    ("address", "offset"), [(0x0150, 0x150), (0x4001, 0x4001), (0x014001, 0x4001), (0x077FFF, 0x1FFFF)]
)
def test_game_boy_addresses(address, offset):
    image = Image(gb_image({}))
    assert (image.kind, image.title, image.offset(address)) == ("gb", "STAND-IN", offset)
    assert image.offset(image.address(offset)) == offset


@pytest.mark.parametrize("address", [0x8000, 0x020150, 0x02C000, 0x084000])
def test_addresses_outside_a_game_boy_cartridge(address):
    with pytest.raises(retropack.DataError, match="address"):
        Image(gb_image({})).offset(address)


@pytest.mark.parametrize(
    ("make", "at", "offset", "format"),
    [(mega_drive, 0x18E, 0x11002, "kosinski"), (lambda: game_boy()[0], 0x14E, 0x10000, "lc-lz3")],
)
def test_a_checksum_that_was_wrong_is_left(make, at, offset, format):
    rom = bytearray(make())
    rom[at : at + 2] = b"\0\0"
    assert retropack.replace(rom, bytes(2048), offset, format).rom[at : at + 2] == b"\0\0"


@pytest.mark.parametrize(("format", "options"), MEMBERS)
def test_a_table_vouches_for_snes_streams_and_is_rewritten(format, options):
    streams = laid_out(packed(format, **options), 0x10123, gap=77)
    old = lorom_image({**streams, TABLE: b"".join(map(lorom_long, streams))})
    assert found(old) == [(at, format, options) for at in streams]
    assert pointers(bytes(512) + old) == {512 + at: (512 + TABLE + 3 * k,) for k, at in enumerate(streams)}
    rom, change = retropack.replace(old, NOISE, 0x10123, format, relocate=True, **options)
    assert rom[TABLE : TABLE + 3] == lorom_long(change.offset)
    assert retropack.decompress(rom, format, change.offset, **options) == NOISE


def test_neighbours_vouch_for_each_other_and_for_a_tiny_stream_between_them():
    streams = packed("hal")
    streams = laid_out([*streams[:3], retropack.compress(bytes(64), "hal"), *streams[3:]], 0x10123)
    assert found(lorom_image(streams)) == [(at, "hal", {}) for at in streams]


def test_a_stream_that_nothing_vouches_for_is_doubtful():
    rom = lorom_image({0x10123: packed("lc-lz3")[0]})
    assert found(rom) == []
    assert (0x10123, "lc-lz3", {}) in found(rom, all=True)


def test_a_stream_that_code_loads_in_two_parts_is_found_but_not_moved():
    code = bytes.fromhex("a92381 8500 a902 8502")
    rom = lorom_image({0x10123: packed("lc-lz3")[0], 0x400: code})
    assert pointers(rom) == {0x10123: ()}
    with pytest.raises(retropack.LimitError, match="no pointer"):
        retropack.replace(rom, NOISE, 0x10123, "lc-lz3", relocate=True)


def test_rnc_is_found_on_every_console_with_its_table():
    streams = laid_out(packed("rnc", 3, method=2), 0x10123, gap=5)
    assert found(b"".join(streams.values()).rjust(9001, b"x"))[0][1] == "rnc"
    rom = snes_image("hirom", {**streams, TABLE: b"".join(struct.pack("<I", 0xC00000 + at) for at in streams)}, 0x40000)
    assert pointers(rom) == {at: (TABLE + 4 * k,) for k, at in enumerate(streams)}


def without_copies(seed):
    """Literals and fills, which every member of the family reads alike."""
    rng = random.Random(seed)
    return b"".join(b"\2" + rng.randbytes(3) + b"\x24" + bytes([rng.randint(1, 255)]) for _ in range(64)) + b"\xff"


def test_a_stream_that_several_formats_read_is_asked_about(tmp_path):
    streams = laid_out(map(without_copies, range(2)), 0x10123)
    rom = tmp_path / "game.sfc"
    rom.write_bytes(lorom_image(streams))
    assert found(rom.read_bytes()) == [(at, *member) for at in streams for member in MEMBERS]
    extracted = retropack.extract(rom, tmp_path / "mod")
    assert extracted.files == ()
    assert "0x10123 may be lc-lz2 or lc-lz2 with little_endian = true or lc-lz3 or hal" in extracted.warnings[0]


def test_replace_says_when_the_byte_order_or_the_format_is_in_doubt():
    def warnings(streams, format, **options):
        rom = lorom_image(laid_out(streams, 0x10123))
        raw = retropack.decompress(rom, format, 0x10123, **options)
        return " ".join(retropack.replace(rom, raw, 0x10123, format, **options).replacement.warnings)

    unsettled = [without_copies(0), without_copies(1)]
    assert "may be lc-lz2 with little_endian = true;" in warnings(unsettled, "lc-lz2")
    assert warnings(unsettled, "lc-lz2", little_endian=False) == warnings(unsettled, "hal") == ""
    settled = [without_copies(0), *packed("lc-lz2", little_endian=True)]
    assert "may be lc-lz2 with little_endian = true;" in warnings(settled, "hal")
    assert warnings(settled, "lc-lz2", little_endian=True) == ""


def test_a_short_stream_of_another_format_does_not_hide_the_one_whose_literals_spell_it():
    inner = retropack.compress(struct.pack("<64H", *range(20), *range(90, 110), *[7] * 24), "dkc3-tilemap", "original")
    assert found(lorom_image({0x10123: inner})) == [(0x10123, "dkc3-tilemap", {})]
    streams = packed("lc-lz3")
    streams[2] = streams[2][:-1] + b"\x1f" + inner.ljust(32, b"x") + b"\xff"
    streams = laid_out(streams, 0x10123)
    assert found(lorom_image(streams)) == [(at, "lc-lz3", {}) for at in streams]


def test_the_streams_beside_it_settle_the_byte_order():
    big = laid_out([*packed("lc-lz2"), without_copies(1)], 0x10000)
    little = laid_out([without_copies(2), *packed("lc-lz2", little_endian=True)], 0x18000)
    rom = lorom_image({**big, **little, 0x20000: without_copies(3), TABLE: lorom_long(0x20000)})
    expected = [(at, *MEMBERS[0]) for at in big] + [(at, *MEMBERS[1]) for at in little]
    assert found(rom) == expected + [(0x20000, *member) for member in MEMBERS[:2]]


@pytest.mark.parametrize("kind", ["lorom", "gb", "md"])
def test_noise_and_unpacked_art_hold_no_streams(kind):
    data = random.Random(5).randbytes(1 << 19) + b"".join(SAMPLES.values()) + art.snes_tiles() + art.tilemap()
    assert found(data + b"".join(map(tiles, range(20))), image=kind) == []


@pytest.mark.parametrize("name", ["game.md", "game.smd", "game.gb"])
def test_extract_edit_and_build(name, tmp_path):
    old = {"game.md": mega_drive, "game.smd": lambda: smd(mega_drive()), "game.gb": lambda: game_boy()[0]}[name]()
    format, layout = ("lc-lz3", "gb2") if name == "game.gb" else ("nemesis", "md4")
    (tmp_path / name).write_bytes(old)
    retropack.extract(tmp_path / name, tmp_path / "mod")
    manifest = tmp_path / "mod/retropack.toml"
    head = manifest.read_text().split("\n[[asset]]")[0]
    manifest.write_text(
        f'{head}\n[[asset]]\nname = "art"\noffset = 0x10000\nformat = "{format}"\nlayout = "{layout}"\n'
    )
    retropack.extract(tmp_path / name, tmp_path / "mod")
    run("build", tmp_path / "mod", "-o", tmp_path / "same")
    assert (tmp_path / "same").read_bytes() == old
    (tmp_path / "mod/art.png").write_bytes(retropack.to_png(NOISE, layout))
    run("build", tmp_path / "mod", "-o", tmp_path / "new", "--relocate")
    image = Image((tmp_path / "new").read_bytes())
    target = image.offset(
        int.from_bytes(image.rom[TABLE:][: 4 - (format == "lc-lz3")], "little" if layout == "gb2" else "big")
    )
    assert retropack.decompress(image.rom, format, target) == NOISE


@cache
def mario(**options):
    streams = laid_out([retropack.compress(tiles(k, 3072), "lc-lz2", **options) for k in range(50)], 0x459F9)
    addresses = b"".join(map(lorom_long, streams))
    parts = {**streams, 0x3992: addresses[::3] + addresses[1::3] + addresses[2::3]}
    parts[0x40000] = retropack.compress(tiles(50, 23808), "lc-lz2", **options)
    parts[0x43FC0] = retropack.compress(tiles(51, 9216), "lc-lz2", **options)
    return snes_image("lorom", parts, 0x80000, "SUPER MARIOWORLD", region=1)


@pytest.mark.parametrize("copier", [0, 512])
def test_mario_s_files_are_named_and_moved_through_his_tables(copier):
    old = bytes(copier) + mario()
    assert sorted(hit.name for hit in retropack.scan(old)) == [f"GFX{number:02X}" for number in range(0x34)]
    raw = random.Random(1).randbytes(3072)
    rom, change = retropack.replace(old, raw, asset="gfx01", relocate=True)
    rom = rom[copier:]
    assert ["untried" in warning for warning in change.warnings] == [True]
    assert (change.offset - copier, rom[0x3993], rom[0x39C5], rom[0x39F7]) == (0x80000, 0x00, 0x80, 0x10)
    assert (retropack.decompress(rom, "lc-lz2", 0x80000), rom) == (raw, with_checksum(bytearray(rom), 0x7FC0))
    with pytest.raises(retropack.LimitError, match="no pointer"):
        retropack.replace(old, random.Random(1).randbytes(9216), asset="GFX33", relocate=True)


def test_mario_s_files_are_drawn(tmp_path):
    (tmp_path / "smw.sfc").write_bytes(mario())
    assert len(retropack.extract(tmp_path / "smw.sfc", tmp_path / "mod").files) == 52
    for name, raw, layout in (("GFX00", tiles(0, 3072), "snes3"), ("GFX32", tiles(50, 23808), "snes4")):
        assert retropack.from_png((tmp_path / f"mod/{name}.png").read_bytes(), layout).startswith(raw)


def test_a_mario_in_another_format_is_scanned_as_any_image():
    hits = retropack.scan(mario(little_endian=True))
    assert len(hits) >= 50
    assert {(hit.name, hit.format, bool(hit.options)) for hit in hits} == {(None, "lc-lz2", True)}
