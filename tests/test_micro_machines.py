import random

import art
import pytest
from support import files_in, run

import retropack
from retropack.codecs import named
from retropack.codecs.codec import NO, POSSIBLE, TIDY

FORMAT = "micro-machines"
NOISE = random.Random(1).randbytes(0x10000)


def stream(*parts):
    """One literal 'A', then opcodes."""
    return b"\x7fA" + bytes.fromhex("".join(parts)) + b"\xff"


def kinds(packed):
    return {token["kind"] for token in retropack.info(packed, FORMAT, tokens=True)["tokens"]}


@pytest.mark.parametrize(
    ("opcodes", "raw"),
    [
        ("11", b"AAAA"),
        ("1F 01", b"A" * 19),
        ("71", b"ABCD"),
        ("71 20 02", b"ABCDABC"),
        ("71 50 01 01", b"ABCDCDCDC"),
        ("71 5F 00 03 00", b"ABCDABCD"),
        ("71 60 01", b"ABCDCBA"),
        ("71 81", b"ABCDBC"),
        ("00 3132333435363738 10", b"A1234567888"),
        ("0F 00" + "2E" * 30 + "0F FF 0900" + "2D" * 9, b"A" + b"." * 30 + b"-" * 9),
    ],
)
def test_each_opcode(opcodes, raw):
    assert retropack.decompress(stream(opcodes), FORMAT) == raw


@pytest.mark.parametrize(
    ("operand", "game", "article"), [(0, 17, 2), (0xEF, 256, 241), (0xF0, 1, 242), (0xFE, 15, 256)]
)
def test_7f_in_both_readings(operand, game, article):
    packed = stream(f"7F {operand:02X}")
    assert len(retropack.decompress(packed, FORMAT)) == 1 + game
    assert len(retropack.decompress(packed, FORMAT, dialect="article")) == 1 + article


def test_7f_is_written_only_on_request():
    ramp = bytes(k & 255 for k in range(273))
    assert retropack.decompress(retropack.compress(ramp, FORMAT), FORMAT, dialect="article") == ramp
    assert len(retropack.compress(ramp, FORMAT, long_counts=True)) == 6 < len(retropack.compress(ramp, FORMAT))


def test_length_5_from_36_back_does_not_spell_the_end_mark():
    raw = NOISE[:36] + NOISE[:5] + b"tail"
    packed = retropack.compress(raw, FORMAT)
    assert retropack.decompress(packed, FORMAT) == raw
    assert "copy" in kinds(packed)
    assert "short copy" in kinds(retropack.compress(NOISE[:35] + NOISE[:5], FORMAT))


def test_the_worst_case_and_the_largest_size():
    assert len(retropack.compress(NOISE[:65535], FORMAT)) <= 65535 + 6
    assert retropack.decompress(retropack.compress(NOISE, FORMAT), FORMAT) == NOISE


def test_output_beyond_64_kib_is_refused():
    with pytest.raises(retropack.LimitError, match="65,536"):
        retropack.decompress(b"\x7fA" + b"\x1f\xff" * 7 + (b"\xff" + b"\x1f\xff" * 8) * 40, FORMAT)


def test_short_16_bit_runs():
    assert "Master System" in retropack.read(stream("0F FF 0800", "00" * 8), FORMAT).warnings[0]
    with pytest.raises(retropack.DataError, match="run of 7"):
        retropack.read(stream("0F FF 0700", "00" * 7), FORMAT)


def test_a_series_splits_and_joins_in_any_letter_case(here):
    bank = art.tile_bank(400)
    retropack.write_series(bank, "ROUND1BR.PR0")
    sizes = [len(retropack.decompress(packed, FORMAT)) for _, packed in sorted(files_in(here).items())]
    assert sizes == [0xC000, 0xC000, 4096]
    (here / "ROUND1BR.PR1").rename("round1br.pr1")
    assert retropack.read_series("Round1br.Pr2")[::3] == (bank, ())

    retropack.write_series(bank[:0xC100], "ROUND1BR.PR0")
    assert sorted(files_in(here)) == ["ROUND1BR.PR0", "round1br.pr1"]
    assert retropack.read_series("ROUND1BR.PR0").data == bank[:0xC100]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (bytes(0x20100), "tile bank is 131,328 bytes, 256 over"),
        (bytes(0xC000) + NOISE[:17000], "PR1, packed, is 17,0.. bytes, 6.. over the limit of 16,384"),
    ],
    ids=["tile bank", "part"],
)
def test_a_series_that_the_loader_cannot_hold_changes_nothing(here, raw, message):
    retropack.write_series(art.tile_bank(400), "A.PR0")
    before = files_in(here)
    with pytest.raises(retropack.LimitError, match=message) as caught:
        retropack.write_series(raw, "A.PR0")
    assert f" {caught.value.excess} over" in str(caught.value)
    assert files_in(here) == before


def test_only_tile_banks_stop_at_128_kib(here):
    retropack.write_series(bytes(0x52000), "COMPRESS.PI0")
    assert len(files_in(here)) == 7


def test_faulty_series(here):
    with pytest.raises(retropack.DataError, match=r"A\.PR0, where the series starts"):
        retropack.read_series("A.PR0")
    with pytest.raises(retropack.OptionError, match="ends in a digit"):
        retropack.read_series("A.BIN")
    for name in ("A.PR0", "A.PR2"):
        (here / name).write_bytes(retropack.compress(bytes(256), FORMAT))
    assert retropack.read_series("A.PR0").warnings == ("the game never loads A.PR2: part 1 is missing",)
    (here / "A.PR2").rename("A.PR1")
    with pytest.raises(retropack.DataError, match=r"A\.PR0 unpacks to 256 bytes"):
        retropack.read_series("A.PR0")
    (here / "A.PR0").write_bytes(b"\0")
    with pytest.raises(retropack.DataError, match=r"A\.PR0: input ends"):
        retropack.read_series("A.PR0")


def test_series_on_the_command_line(here):
    raw = art.tile_bank(200) + bytes(64)
    (here / "bank").write_bytes(raw)
    (here / "R.PR2").write_bytes(retropack.compress(b"stale", "micro-machines"))
    (here / "R.PR7").write_bytes(b"beyond a gap")
    done = run("compress", "--series", "bank", "-o", "R.PR0")
    assert "drops the last 64" in done.err
    assert "removed R.PR2" in done.out
    assert sorted(files_in(here)) == ["R.PR0", "R.PR1", "R.PR7", "bank"]
    assert run("decompress", "--series", "r.pr0", "-o", "-").stdout == raw


def test_the_probe_doubts_noise_and_a_minimal_stream():
    probe = named(FORMAT).probe
    assert len(probe.sift(NOISE, 1, TIDY)) <= 3
    packed = retropack.compress(art.gba_tiles(64), FORMAT)
    assert (300, TIDY) in probe.sift(bytes(300) + packed + NOISE[:300], 1, TIDY)
    assert probe.judge(packed[:-1], 0) == probe.judge(packed, -1) == probe.judge(packed, len(packed)) == NO


def test_the_probe_accepts_only_what_the_decoder_reads():
    found = named(FORMAT).probe.sift(NOISE, 2, POSSIBLE)
    assert found
    for offset, verdict in found:
        assert offset % 2 == 0
        assert named(FORMAT).probe.judge(NOISE, offset) == verdict
        assert retropack.decompress(NOISE, FORMAT, offset)
