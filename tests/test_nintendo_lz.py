"""Yaz0, Yay0, MIO0 and BLZ, beside other people's tools."""

import random
import struct

import art
import brute_nintendo
import pytest
from cases import SAMPLES, patterned
from support import judge, run, shared_files

import retropack
from retropack.codecs import named
from retropack.codecs.codec import EVIDENT, GOALS, NO, POSSIBLE

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
WITH_MAGIC = ["yaz0", "yay0", "mio0"]
TILES = art.gba_tiles(64)
OWN = [TILES, patterned(random.Random(5), 30000), SAMPLES["zeros"], SAMPLES["all values"], SAMPLES["tilemap"]]


def check_with_n64_tools(raw):
    for name in WITH_MAGIC:
        crunch64 = getattr(judge("crunch64"), name)
        for goal in GOALS:
            assert crunch64.decompress(retropack.compress(raw, name, goal)) == raw
        assert retropack.compress(raw, name, "original") == crunch64.compress(raw)
        assert retropack.decompress(crunch64.compress(raw)) == raw
    oead = judge("oead").yaz0
    for goal in GOALS:
        assert bytes(oead.decompress(retropack.compress(raw, "yaz0", goal))) == raw
    for level in (6, 9):
        assert retropack.decompress(bytes(oead.compress(raw, 0x2000, level))) == raw


def unpack_in_place(packed):
    """As the console does: in one buffer, backwards, with no checks."""
    footer, growth = struct.unpack("<II", packed[-8:])
    memory = bytearray(packed) + bytes(growth)
    read, write, stop = len(packed) - (footer >> 24), len(memory), len(packed) - (footer & 0xFFFFFF)
    while read > stop:
        read -= 1
        flags = memory[read]
        for bit in range(7, -1, -1):
            if read <= stop:
                break
            copy = flags >> bit & 1
            read -= 1 + copy
            link = memory[read] | memory[read + 1] << 8
            for _ in range((link >> 12) + 3 if copy else 1):
                write -= 1
                memory[write] = memory[write + (link & 0xFFF) + 3 if copy else read]
    return bytes(memory)


def check_with_ds_tools(raw):
    ndspy, apnds = judge("ndspy.codeCompression"), judge("apnds.lz")
    for goal in GOALS:
        packed = retropack.compress(raw, "blz", goal)
        if len(packed) < len(raw):
            assert unpack_in_place(packed) == bytes(ndspy.decompress(packed)) == raw
            assert apnds.decompress_code(packed, len(packed))[0] == raw
    if theirs := apnds.compress_code(raw):
        assert retropack.decompress(theirs, "blz") == raw
        assert retropack.compress(raw, "blz", "original") == theirs


@pytest.mark.parametrize("raw", OWN, ids=lambda raw: str(len(raw)))
def test_other_tools_agree(raw):
    check_with_n64_tools(raw)
    check_with_ds_tools(raw)


@pytest.mark.parametrize("path", shared_files("corpus/gba/[mpst]*"))
def test_other_tools_agree_on_real_assets(path):
    check_with_n64_tools(path.read_bytes())
    check_with_ds_tools(path.read_bytes())


def test_we_read_what_ndspy_packs():
    assert retropack.decompress(judge("ndspy.codeCompression").compress(TILES), "blz") == TILES


@pytest.mark.parametrize("name", ["yay0", "mio0"])
def test_whole_flag_words_are_counted(name):
    """With many short matches, the parse with the fewest bits often starts a flag word that another parse avoids."""
    rng = random.Random(6)
    for size in range(60, 260):
        raw = bytes(rng.choices(b"abcd", k=size))
        assert len(retropack.compress(raw, name)) == getattr(brute_nintendo, name)(raw)


@pytest.mark.parametrize("goal", GOALS)
def test_blz_is_safe_in_place_when_noise_comes_first(goal):
    rng = random.Random(7)
    for _ in range(60):
        raw = b"".join(rng.randbytes(rng.randrange(200)) + patterned(rng, rng.randrange(300)) for _ in range(3))
        prefix = rng.choice([0, 0, 37])
        packed = retropack.compress(raw, "blz", goal, prefix=prefix)
        assert packed[:prefix] == raw[:prefix]
        assert packed == raw + bytes(4) or unpack_in_place(packed) == raw


def test_blz_that_does_not_shrink_is_stored_with_a_warning():
    with pytest.warns(retropack.HardwareWarning, match="no console reads"):
        assert retropack.compress(SAMPLES["noise"], "blz") == SAMPLES["noise"] + bytes(4)


def test_blz_that_would_overwrite_its_input_is_refused():
    """Nine bytes of output are saved at first, and then flag bytes use that up."""
    body = b"\x18abc\xf0\x00\x00\x00xyz" + b"\x00literals" * 3
    raw_size = 3 + 18 + 3 + 3 + 24
    packed = body[::-1] + struct.pack("<II", len(body) + 8 | 8 << 24, raw_size - len(body) - 8)
    with pytest.raises(retropack.DataError, match="overtakes the input"):
        retropack.decompress(packed, "blz")


def test_a_successor_keeps_what_the_game_needs():
    packed = retropack.compress(TILES, "yaz0", alignment=0x2000)
    assert packed[8:12] == b"\0\0\x20\0"
    assert named("yaz0").successor(b"pad" + packed, 3, "smallest") == {"alignment": 0x2000}
    assert retropack.info(packed)["alignment"] == 0x2000
    for prefix in (0, 0x4000):
        packed = retropack.compress(TILES * 10, "blz", prefix=prefix)
        assert named("blz").successor(packed, 0, "smallest") == {"prefix": prefix}


@pytest.mark.parametrize("name", WITH_MAGIC)
def test_the_probe_finds_streams_and_not_the_word(name):
    packed, probe = retropack.compress(TILES, name), named(name).probe
    image = bytes(8) + packed[:4] + b" is a format\0\0\0\0" + packed + bytes(3) + packed
    second = 28 + len(packed) + 3
    assert probe.sift(memoryview(image), 1, POSSIBLE) == [(28, EVIDENT), (second, EVIDENT)]
    assert [at for at, _ in probe.sift(image, 4, EVIDENT)] == [at for at in (28, second) if not at % 4]
    assert probe.judge(image, 8) == probe.judge(image, len(image) - 3) == NO


def test_the_probe_passes_on_no_more_than_the_image_could_hold():
    image = (b"Yaz0" + struct.pack(">III", 8 << 20, 0, 0) + b"\xff" * 16) * 8192
    assert len(named("yaz0").probe.sift(image, 1, EVIDENT)) < 32


@pytest.mark.parametrize("name", WITH_MAGIC)
def test_a_huge_declared_size_is_refused(name):
    packed = bytearray(retropack.compress(TILES, name))
    packed[4] = 0x7F
    with pytest.raises(retropack.LimitError, match="declared at 0x4"):
        retropack.decompress(packed)


def test_on_the_command_line(here):
    (here / "raw").write_bytes(TILES)
    run("compress", "-f", "yaz0", "--alignment", "0x80", "raw", "-o", "packed")
    assert run("decompress", "packed", "-o", "-").stdout == TILES
    packed = retropack.compress(TILES, "blz")
    (here / "image").write_bytes(b"head" + packed + b"tail")
    done = run("decompress", "-f", "blz", "image", "--offset", 4, "--packed-size", len(packed), "-o", "-")
    assert done.stdout == TILES
