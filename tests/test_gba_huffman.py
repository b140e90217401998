import heapq
import random
import struct
from array import array
from collections import Counter

import gba
import pytest
from cases import SAMPLES
from support import SHARED, needs_shared, shared_files

import retropack
from retropack.codecs.gba_huffman import encoder
from retropack.codecs.gba_huffman.tree import Tree, read_codes

FORMAT = "gba-huffman"
FOUR_SYMBOLS = bytes([0x00, 0x55, 0xAA, 0xFF]) * 64
OPTIONS = [{"bits": 4}, {"bits": 8}, {"bits": 8, "shared_table": True}]


def resized(packed, size):
    return packed[:1] + size.to_bytes(3, "little") + packed[4:]


def misaligned():
    """Three symbols, and a table of six bytes without its padding."""
    return bytes([0x28, 16, 0, 0, 2, 0x80, 0x41, 0xC0, 0x42, 0x43]) + random.Random(1).randbytes(24)


def check_on_console(raw, **options):
    packed = retropack.compress(raw, FORMAT, **options)
    written = retropack.decompress(packed + bytes(64), FORMAT, bios=True)
    assert written[: len(raw)] == raw
    assert gba.call(0x13, packed, len(written) + 8) == written + gba.FILLER * 8


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_mgba_unpacks_our_streams(options):
    for raw in SAMPLES.values():
        check_on_console(raw, **options)


@pytest.mark.parametrize("path", shared_files("corpus/hard/*", "corpus/gba/*"))
def test_mgba_unpacks_real_and_hard_files(path):
    for options in OPTIONS:
        check_on_console(path.read_bytes()[:0x3F000], **options)


def test_a_misaligned_stream_is_refused_or_garbled_as_on_the_console():
    with pytest.raises(retropack.DataError, match=r"at 0x4, .* misaligned"):
        retropack.decompress(misaligned())
    stream = retropack.read(misaligned(), FORMAT, bios=True)
    assert stream.data == gba.call(0x13, misaligned(), 16)
    assert "misaligned" in stream.warnings[0]


def test_the_type_nibble_counts_only_for_recognition():
    packed = b"\xf8" + retropack.compress(FOUR_SYMBOLS, FORMAT, bits=8)[1:]
    assert retropack.decompress(packed, FORMAT) == FOUR_SYMBOLS
    with pytest.raises(retropack.DataError, match="0xF8"):
        retropack.decompress(packed)


def test_a_dirty_4_bit_leaf_is_masked():
    packed = bytes([0x24, 4, 0, 0, 1, 0xC0, 0xF1, 0x72]) + struct.pack("<I", 0x40000000)
    assert retropack.decompress(packed) == b"\x21\x11\x11\x11"


@pytest.mark.parametrize("width", sorted(set(range(16)) - {4, 8}))
def test_other_widths(width):
    """Symbols 1 and 3 in turn, through an accumulator that is never cleared."""
    packed = bytes([0x20 | width, 8, 0, 0, 1, 0xC0, 1, 3]) + struct.pack("<I", 0x55555555)
    with pytest.raises(retropack.DataError, match=f"width is {width}"):
        retropack.decompress(packed, FORMAT)
    stream = retropack.read(packed, FORMAT, bios=True)
    accumulator, expected = 0, []
    for k in range(2 * ((width & 7) + 4)):
        accumulator = (accumulator >> width | (1, 3)[k & 1] << (32 - width)) & 0xFFFFFFFF
        expected.append(accumulator)
    assert list(struct.unpack("<2I", stream.data)) == [expected[(width & 7) + 3], expected[-1]]
    assert "unverified" in stream.warnings[0]


def test_bios_mode_reads_zeros_only_for_the_last_word():
    packed = retropack.compress(FOUR_SYMBOLS, FORMAT, bits=8)
    stream = retropack.read(resized(packed, 257), FORMAT, bios=True)
    assert (len(stream.data), stream.packed_size) == (260, len(packed))
    assert "zeros" in stream.warnings[0]
    with pytest.raises(retropack.DataError, match="input ends"):
        retropack.read(resized(packed, 261), FORMAT, bios=True)


def test_nodes_beyond_the_declared_table():
    """The children lie in the first code word, whose low half is never used as bits."""
    stream = retropack.read(bytes([0x28, 4, 0, 0, 1, 0xC1, 0, 0]) + b"ab\x00\x60")
    assert stream.data == b"abba"
    assert "not on the DS" in stream.warnings[0]
    with pytest.raises(retropack.DataError, match="at 0x5, a tree node points past"):
        retropack.read(bytes([0x28, 4, 0, 0, 1, 0xFF, 0, 0]) + bytes(4))


def textbook_bits(counts):
    heap = sorted(count for count in counts if count)
    bits = 0
    while len(heap) > 1:
        weight = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, weight)
        bits += weight
    return bits


def test_trees_of_every_shape_are_laid_out_with_the_least_bits():
    rng = random.Random(1)
    histograms = [[1] * n for n in range(2, 257)]
    histograms += [[1 + int(2 ** (rng.random() * power)) for _ in range(256)] for power in range(16) for _ in range(20)]
    for counts in histograms:
        table = Tree(array("i", counts)).table()
        assert len(table) == (2 * len(counts) + 3) & ~3
        assert sum(
            count * (code & 255) for count, code in zip(counts, read_codes(table), strict=False)
        ) == textbook_bits(counts)


def test_a_tree_that_could_not_be_laid_out_would_be_flattened(monkeypatch):
    class Stubborn:
        def __init__(self, counts):
            self.table = Tree(counts).table if max(counts) == 1 else lambda: None

    monkeypatch.setattr(encoder, "Tree", Stubborn)
    packed = retropack.compress(b"a" * 1000 + b"bcd", FORMAT, bits=8)
    assert (retropack.decompress(packed), len(packed)) == (b"a" * 1000 + b"bcd", 12 + 252)


def test_codes_longer_than_32_bits():
    counts = [1, 1]
    while len(counts) < 34:
        counts.append(counts[-1] + counts[-2])
    raw = b"".join(bytes([symbol]) * count for symbol, count in enumerate(counts))
    packed = retropack.compress(raw, FORMAT, bits=8)
    assert len(packed) == 4 + 68 + (textbook_bits(counts) + 31) // 32 * 4
    assert retropack.decompress(packed) == raw


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_default_width_is_the_smaller(sample):
    sizes = [len(retropack.compress(SAMPLES[sample], FORMAT, bits=bits)) for bits in (None, 4, 8)]
    assert sizes[0] == min(sizes[1:])


@pytest.mark.parametrize("path", shared_files("vectors/gba-huffman/*.bin"))
def test_never_larger_than_another_encoder(path):
    theirs = path.read_bytes()
    raw = retropack.decompress(theirs)
    assert len(retropack.compress(raw, FORMAT, bits=theirs[0] & 15, shared_table="shared" in path.name)) <= len(theirs)


def test_a_shared_table_is_shorter_and_keeps_the_code_lengths():
    raw = bytes(random.Random(1).choices(range(256), [1 + k % 7 for k in range(256)], k=3000))
    plain, shared = (retropack.compress(raw, FORMAT, bits=8, shared_table=shared) for shared in (False, True))
    assert shared[4] < plain[4] == len(Counter(raw)) - 1 | 1
    assert len(shared) - 2 * shared[4] == len(plain) - 2 * plain[4]


@pytest.mark.parametrize(("size", "cycles"), [(256, 20967), (254, 20967), (253, 20967), (0, 122)])
def test_the_hardware_figures(size, cycles):
    packed = resized(retropack.compress(FOUR_SYMBOLS, FORMAT, bits=8), size)
    facts = retropack.info(packed)
    assert (facts["cycles"], facts["room"], facts["swi"], facts["cycles_verified"]) == (
        cycles,
        size and 256,
        0x13,
        True,
    )
    assert retropack.huff_uncomp(packed).cycles == cycles
    assert not retropack.info(packed, source="rom")["cycles_verified"]


def test_a_whole_call():
    packed = retropack.compress(FOUR_SYMBOLS[::-1], FORMAT, bits=8)
    call = retropack.huff_uncomp(packed, gba.ROM + 0x200, gba.EWRAM)
    assert (call.refused, call.data, call.r3) == (False, FOUR_SYMBOLS[::-1], 0x0055AAFF)
    _, registers = gba.run_rom(gba.caller(0x13, gba.ROM + 0x200) + bytes(0x100) + packed, 256)
    assert [call.r0, call.r1] == registers[:2] == [gba.ROM + 0x200 + len(packed), gba.EWRAM + 256]
    assert call.cycles == 125 + 512 * 35 + 256 * 19 + 16 * 17 + 64 * 6
    assert retropack.huff_uncomp(packed, gba.ROM, gba.EWRAM, fast_rom=True).cycles < call.cycles


@pytest.mark.parametrize("source", [0, 0x01FFFFFC, 0x10000000])
def test_a_source_in_the_bios_is_refused(source):
    assert retropack.huff_uncomp(b"", source, gba.EWRAM, 7) == (True, b"", source, gba.EWRAM, 7, None, ())


@needs_shared
def test_the_misaligned_vector_garbles_as_in_mgba():
    packed = (SHARED / "vectors/gba-huffman/invalid/misaligned_bits.bin").read_bytes() + bytes(64)
    written = retropack.decompress(packed, FORMAT, bios=True)
    assert written == gba.call(0x13, packed, len(written))
