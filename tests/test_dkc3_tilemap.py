import random
import struct

import pytest
from support import SHARED, needs_shared, shared_files

import retropack

FORMAT = "dkc3-tilemap"


def cells(*values):
    return struct.pack(f"<{len(values)}H", *values)


def stream(header, size, bits):
    bits = bits.replace(" ", "")
    return struct.pack("<BH", header, size) + int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8)


NO_PALETTE = "1 000 0000"
END = "01 0000000000 000000"


def test_every_field_and_command():
    flags = "1 1 000010  1 0 000000" + "0 0  0 1  1 0 000000" + "0 0  0 0  0 1  1 1 000000"
    palette = "0 101  1 011 0010" + NO_PALETTE
    tiles = "00 0000000111  01 0000000001 000010  10 0000010000 0010  11 0000010000 0010" + END
    expected = cells(0x3407, 0x6C01, 0x8C01, 16, 17, 16, 15, 0)
    assert retropack.decompress(stream(7, 8, flags + palette + tiles), FORMAT) == expected


def test_preset_bits_and_early_ends():
    packed = retropack.compress(cells(*[0xA000] * 1000), FORMAT)
    assert packed == stream(0xA0, 1000, NO_PALETTE + END)


def test_runs_carry_into_other_fields_when_read_but_are_never_written_so():
    raw = retropack.decompress(stream(0, 4, NO_PALETTE + "11 0000000001 0100" + END), FORMAT)
    assert raw == cells(1, 0, 0xFFFF, 0xFFFE)
    assert len(retropack.compress(cells(0x3FE, 0x3FF, 0x400, 0x401), FORMAT)) == 13


def test_a_field_that_overshoots_is_cut_with_a_warning():
    result = retropack.read(stream(0, 2, NO_PALETTE + "01 0000000101 000101" + END), FORMAT)
    assert result.data == cells(5, 5)
    assert "3 words past the map" in result.warnings[0]


def test_a_field_that_wraps_is_refused():
    with pytest.raises(retropack.DataError, match="wraps"):
        retropack.decompress(stream(1, 2, "1 1 111111" * 521 + "1 0 000000" + NO_PALETTE + END), FORMAT)


def test_original_is_greedy_and_keeps_the_spare_byte():
    # Priority takes 14 bits and the palette 16, so with 48 for the tiles the body is 78 bits.
    packed = retropack.compress(cells(0x2001, 1, 2), FORMAT, "original")
    body = "01 00 00 1 0 000000" + "1 000 0011" + NO_PALETTE + "01 0000000001 000010  00 0000000010" + END
    assert packed == stream(1, 3, body)
    assert retropack.compress(cells(1, 1, 2), FORMAT, "original") == stream(0, 3, body[19:]) + b"\0"


def test_the_bit_limit_is_exact():
    """Single tiles take 12 bits and the end marks 26: 5,459 fit in 65,540 bits, and one more does not."""
    assert len(retropack.compress(cells(*[1, 5] * 2729, 1), FORMAT)) == 8195
    with pytest.raises(retropack.LimitError, match=r"65,546 bits, 6 bits \(1 bytes\) over") as caught:
        retropack.compress(cells(*[1, 5] * 2730), FORMAT)
    assert caught.value.excess == 1
    assert retropack.compress(random.Random(1).randbytes(5952), FORMAT)


@pytest.mark.parametrize("raw", [b"", b"odd"])
def test_a_map_is_whole_words(raw):
    with pytest.raises(retropack.DataError, match="16-bit words"):
        retropack.compress(raw, FORMAT)


@pytest.mark.parametrize("path", shared_files("vectors/dkc3-tilemap/original/*.bin"))
def test_original_gives_rares_bytes(path):
    raw = (SHARED / f"corpus/snes/{path.stem}.map").read_bytes()
    assert retropack.compress(raw, FORMAT, "original") == path.read_bytes()


@needs_shared
def test_a_real_map_that_is_too_long():
    with pytest.raises(retropack.LimitError, match="over the 65,540"):
        retropack.compress((SHARED / "corpus/snes/castle_level1_full_224x112.map").read_bytes(), FORMAT)
