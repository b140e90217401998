"""The BIOS formats beside Huffman, and LZ11."""

import io
import random
import struct

import art
import gba
import pytest
from cases import SAMPLES
from support import judge, shared_files

import retropack

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
NAMED = ["lz10", "lz11", "gba-huffman", "gba-rle", "gba-diff8", "gba-diff16"]
CALLS = [("lz10", 0x11), ("lz10", 0x12), ("gba-rle", 0x14), ("gba-rle", 0x15)]
CALLS += [("gba-diff8", 0x16), ("gba-diff8", 0x17), ("gba-diff16", 0x18), ("gba-huffman", 0x13)]
PEERS = [("lz10", "LZ10", {}), ("lz11", "LZ11", {}), ("gba-rle", "RLE", {})]
PEERS += [("gba-huffman", "Huff4", {"bits": 4}), ("gba-huffman", "Huff8", {"bits": 8, "shared_table": True})]


def check_calls(raw):
    raw = raw[: len(raw) & ~3][:0x10000]
    for format, swi in CALLS:
        destination = "ewram" if swi in (0x11, 0x14, 0x16) else "vram"
        packed = retropack.compress(raw, format, **({"vram_safe": False} if swi == 0x11 else {}))
        facts = retropack.info(packed, destination=destination)
        assert (facts["swi"], facts["room"], facts["warnings"], len(packed) % 4) == (swi, len(raw), [], 0)
        address = gba.VRAM if destination == "vram" else gba.EWRAM
        assert gba.call(swi, packed, len(raw) + 8, address) == raw + gba.FILLER * 8, hex(swi)


def check_with_hacktools(raw):
    nds, common = judge("hacktools.nds"), judge("hacktools.common")
    for format, kind, options in PEERS:
        ours = retropack.compress(raw, format, **options)
        stream = common.Stream()
        stream.f = io.BytesIO(ours)
        assert nds.decompress(stream, len(ours) - 4) == raw
        theirs = nds.compress(raw, nds.CompressionType[kind])
        assert retropack.decompress(theirs) == raw
        assert retropack.read(ours).packed_size <= len(theirs)


@pytest.mark.parametrize("sample", ["zeros", "noise", "patterned", "tiles", "all values"])
def test_mgba_unpacks_through_each_swi(sample):
    check_calls(SAMPLES[sample])


@pytest.mark.parametrize("sample", ["patterned", "tiles", "tilemap"])
def test_hacktools_reads_ours_and_we_read_its(sample):
    check_with_hacktools(SAMPLES[sample])


@pytest.mark.parametrize("path", shared_files("corpus/gba/*"))
def test_real_files_with_both_judges(path):
    check_calls(path.read_bytes())
    check_with_hacktools(path.read_bytes())


def test_a_copy_from_1_back_really_fails_in_vram():
    packed = retropack.compress(bytes(64), "lz10", vram_safe=False)
    assert gba.call(0x12, packed, 64, gba.VRAM) != bytes(64)
    facts = retropack.info(packed, destination="vram")
    assert (facts["vram_safe"], len(facts["warnings"])) == (False, 1)


@pytest.mark.parametrize(("format", "swi"), [("lz10", 0x12), ("gba-rle", 0x15), ("gba-diff8", 0x17)])
def test_an_odd_length_warns(format, swi):
    with pytest.warns(retropack.HardwareWarning, match=f"drops the last byte .*0x{swi:X}"):
        packed = retropack.compress(b"abcde", format)
    assert not retropack.info(packed)["vram_safe"]
    if swi != 0x17:  # mGBA's stand-in for this one reads on past the stream
        assert gba.call(swi, packed, 5, gba.VRAM)[4:] != b"e"


@pytest.mark.filterwarnings("error")
def test_an_odd_length_for_the_8_bit_routine_is_fine():
    assert retropack.decompress(retropack.compress(b"abcde", "lz10", vram_safe=False)) == b"abcde"


@pytest.mark.parametrize("format", NAMED)
@pytest.mark.parametrize("prefix", [b"", b"LZ77", b"CMPR"])
def test_the_header_names_the_format(format, prefix):
    packed = retropack.compress(SAMPLES["tiles"], format)
    expected = (SAMPLES["tiles"], len(prefix) + retropack.read(packed).packed_size, format, ())
    assert retropack.read(b"xx" + prefix + packed, offset=2) == retropack.read(prefix + packed, format) == expected


def test_a_wrong_type_byte():
    with pytest.raises(retropack.DataError, match="type byte is 0x11, not 0x10"):
        retropack.decompress(retropack.compress(b"abcd", "lz11"), "lz10")
    assert retropack.decompress(b"\x80\x02\0\0\1\1", "gba-diff8") == b"\1\2"
    assert retropack.decompress(b"\x81\x04\0\0\xff\0\1\0", "gba-diff16") == b"\xff\0\0\1"


@pytest.mark.parametrize(
    ("packed", "room"), [("10 060000 40 61 F000", 19), ("11 060000 40 61 F000", 17), ("30 060000 FF 61", 130)]
)
def test_a_last_token_that_overruns_decodes_with_a_warning(packed, room):
    stream = retropack.read(bytes.fromhex(packed))
    assert stream.data == b"a" * 6
    assert f"{room - 6} bytes past" in stream.warnings[0]
    assert retropack.info(bytes.fromhex(packed))["room"] == room


@pytest.mark.parametrize("kind", ["10", "11"])
def test_a_reference_before_the_start_is_refused(kind):
    with pytest.raises(retropack.DataError, match="at 0x6, a token reaches 2 back") as caught:
        retropack.read(bytes.fromhex(kind + "060000 40 61 2001"))
    assert caught.value.offset == 6


def test_lz11_beyond_16_mib():
    raw = SAMPLES["tiles"] * 21846
    packed = retropack.compress(raw, "lz11")
    assert packed[:8] == b"\x11\0\0\0" + struct.pack("<I", len(raw))
    assert retropack.decompress(packed) == raw
    with pytest.raises(retropack.LimitError, match="declared at 0x4"):
        retropack.decompress(b"\x11\0\0\0\xff\xff\xff\xff\0")


@pytest.mark.parametrize("source_bits", [1, 2, 4, 8])
@pytest.mark.parametrize("output_bits", [1, 2, 4, 8, 16, 32])
def test_bitunpack_agrees_with_mgba(source_bits, output_bits):
    packed = random.Random(source_bits).randbytes(32)
    for addend, zeros in ((0, False), (5, False), (3, True)):
        options = {"source_bits": source_bits, "output_bits": output_bits, "addend": addend, "add_to_zeros": zeros}
        raw = retropack.decompress(packed, "gba-bitunpack", **options)
        parameters = struct.pack("<HBBI", 32, source_bits, output_bits, addend | zeros << 31)
        assert gba.call(0x10, packed, len(raw) + 4, gba.VRAM, parameters) == raw + gba.FILLER * 4
        if (1 << source_bits) + addend <= 1 << output_bits:
            assert retropack.compress(raw, "gba-bitunpack", **options) == packed


def test_what_bitunpack_cannot_hold():
    with pytest.raises(retropack.DataError, match=r"at 0x2, a unit is 2, .* give 0 or 1 to 1"):
        retropack.compress(b"\x01\x10\x20\x00", "gba-bitunpack")
    with pytest.raises(retropack.DataError, match="multiple of 4"):
        retropack.compress(b"\x01\x10", "gba-bitunpack")
    stream = retropack.read(b"\xff\xff\xff", "gba-bitunpack", output_bits=2)
    assert (stream.data, len(stream.warnings)) == (b"\x55" * 4, 1)


@pytest.mark.parametrize(
    ("packed", "ewram", "rom_to_vram"),
    [
        ("10 080000 20 61 62 3001", 12 + 2 * 22 + 31 + 6 * 13, 14 + 2 * 25 + 40 + 6 * 22 + 4),
        ("30 080000 01 61 62 83 63", 15 + 2 * 15 + 23 + 6 * 9, 25 + 2 * 20 + 37 + 6 * 15 + 4 * 2),
        ("81 040000 01020304", 4 * 17, 4 * 21 + 2 * 5),
        ("82 040000 01020304", 2 * 17, 2 * 17),
    ],
)
def test_cycle_models(packed, ewram, rom_to_vram):
    facts = retropack.info(bytes.fromhex(packed))
    assert (facts["cycles"], facts["frames"], facts["cycles_verified"]) == (ewram, round(ewram / 280896, 3), False)
    assert retropack.info(bytes.fromhex(packed), source="rom", destination="vram")["cycles"] == rom_to_vram


def test_bitunpack_cycles():
    assert retropack.info(b"\x07", "gba-bitunpack")["cycles"] == 15 + 3 * 24 + 5 * 22 + 7


@pytest.mark.parametrize(
    ("raw", "format"),
    [
        (bytes(1000), "gba-rle"),
        (art.tile_bank(8), "lz10"),
        (bytes(random.Random(1).choices(b"abcd", k=1000)), "gba-huffman"),
        (random.Random(1).randbytes(1000), "gba-diff8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_auto_picks_the_smallest(raw, format):
    packed = retropack.compress(raw, "gba-auto")
    assert retropack.read(packed)[::2] == (raw, format)
    singles = [row for row in retropack.compare(raw) if row["cycles"] and row["vram_safe"] and not row["filter"]]
    assert len(packed) <= singles[0]["packed_size"]


def test_compare_puts_a_filter_in_front_of_a_packer():
    ramp = struct.pack("<1000H", *range(0, 7000, 7))
    rows = retropack.compare(ramp)
    assert [row["packed_size"] for row in rows] == sorted(row["packed_size"] for row in rows)
    assert rows[0]["filter"] == "gba-diff16"
    row = next(row for row in rows if (row["format"], row["filter"]) == ("lz10", "gba-diff16"))
    filtered = retropack.compress(ramp, "gba-diff16")
    packed = retropack.compress(filtered, "lz10", **row["options"])
    assert row["packed_size"] == len(packed)
    assert row["cycles"] == retropack.info(packed)["cycles"] + retropack.info(filtered)["cycles"]
    assert {"micro-machines", "dkc3-tilemap", "lz11"} <= {row["format"] for row in rows}
    assert "zx-delta" not in {row["format"] for row in rows}
