"""The article's two dialects."""

import random
from itertools import pairwise

import art
import brute_force
import pytest
from support import SHARED, frames_of, judge, needs_shared, or_skip, targets

import retropack

FORMAT = "zx-delta"
BLANK = bytes(6912)


def screen(*stretches, size=6912):
    frame = bytearray(size)
    for start, end in stretches:
        frame[start:end] = b"\x55" * (end - start)
    return bytes(frame)


def awkward_screens():
    """Changes around the places where the routine decides whether to stop."""
    yield from (BLANK, screen((0, 6912)), screen((0, 6144)), screen((0, 6200), (6500, 6501)), screen((6911, 6912)))
    yield from (screen((2, 3)), screen((6399, 6400)), screen((6143, 6400)), screen((6398, 6399), (6200, 6201)))
    rng = random.Random(1)
    for _ in range(25):
        edges = sorted(rng.choice([5, 6144, 6400, 6905]) + rng.randint(-5, 7) for _ in range(2 * rng.randint(1, 6)))
        yield screen(*zip(edges[::2], edges[1::2], strict=True))


def play_on_z80(packed, previous):
    """Run the article's routine; return the screen, BC less the stream's address, and the T-states."""
    machine = judge("z80").Z80Machine()
    machine.set_memory_block(0x4000, previous)
    machine.set_memory_block(0x8000, bytes.fromhex((SHARED / "vectors/zx-delta/printed-routine.hex").read_text()))
    machine.set_memory_block(0x9000, packed)
    machine.set_memory_block(0x7FF0, b"\x00\x70")
    before = bytes(machine.memory)
    machine.pc, machine.sp = 0x8000, 0x7FF0
    machine.set_breakpoint(0x7000)
    machine.ticks_to_stop = budget = 1_000_000
    while machine.pc != 0x7000 and machine.ticks_to_stop:
        machine.run()
    after = bytes(machine.memory)
    assert (machine.pc, after[:0x4000], after[0x5B00:]) == (0x7000, before[:0x4000], before[0x5B00:])
    return after[0x4000:0x5B00], machine.bc - 0x9000, budget - machine.ticks_to_stop


@needs_shared
@pytest.mark.parametrize("goal", ["smallest", "original"])
def test_the_printed_routine_plays_our_frames(goal):
    pairs = [(BLANK, frame) for frame in awkward_screens()] + [(art.spectrum_screen(0), art.spectrum_screen(1))]
    pairs += [pair for name in ("arcs", "portal", "swirl") for pair in pairwise(frames_of(name))]
    for previous, frame in pairs:
        packed = retropack.compress(frame, FORMAT, goal, previous=previous)
        t_states = retropack.info(packed, FORMAT)["t_states"]
        assert play_on_z80(packed, previous) == (frame, len(packed), t_states)


def test_awkward_frames_are_minimal():
    for frame in awkward_screens():
        packed = retropack.compress(frame, FORMAT)
        assert retropack.decompress(packed, FORMAT) == frame
        assert len(packed) == brute_force.zx_printed(frame)


def test_an_identical_frame():
    frame = art.spectrum_screen(0)[:6143] + b"\x77" + bytes(768)
    packed = retropack.compress(frame, FORMAT, previous=frame)
    assert (packed.hex(), retropack.info(packed, FORMAT)["t_states"]) == ("00ff1701007700", 181)
    assert retropack.compress(frame, FORMAT, previous=frame, dialect="prose").hex() == "00001b"


def test_original_swallows_gaps_of_one_byte_only():
    packed = retropack.compress(b"a\0b\0\0c\0", FORMAT, "original", dialect="prose", frame_size=7)
    assert packed == b"\x01\x03\x00a\0b\x02\x00\x01\x00c\x01\x00"


@pytest.mark.parametrize(("dialect", "size"), [("printed", 6144), ("prose", 24576), ("prose", 65535)])
def test_other_frame_sizes(dialect, size):
    rng = random.Random(size)
    previous = rng.randbytes(size)
    for frame in (rng.randbytes(size), previous[:99] + b"new" + previous[102:]):
        options = {"previous": previous, "dialect": dialect, "frame_size": size}
        assert retropack.decompress(retropack.compress(frame, FORMAT, **options), FORMAT, **options) == frame


@pytest.mark.parametrize(
    ("dialect", "packed", "message"),
    [
        ("printed", "01 0000 00", "count 0"),
        ("printed", "00 ff1a 0200 0000 00", "leaves the 6,912-byte frame"),
        ("printed", "00 ffff 0100 00 00", "leaves the 6,912-byte frame"),
        ("prose", "01 0000", "count 0"),
        ("prose", "00 011b", "skip of 6,913"),
    ],
)
def test_streams_that_would_crash_the_spectrum(dialect, packed, message):
    with pytest.raises(retropack.DataError, match=message):
        retropack.decompress(bytes.fromhex(packed), FORMAT, dialect=dialect)


def test_sizes_must_agree():
    with pytest.raises(retropack.DataError, match="6,144 bytes, not 6,912"):
        retropack.compress(bytes(6144), FORMAT)
    with pytest.raises(retropack.DataError, match="previous frame has 5 bytes"):
        retropack.compress(BLANK, FORMAT, previous=bytes(5))
    with pytest.raises(retropack.OptionError, match="use the prose dialect"):
        retropack.compress(bytes(24576), FORMAT, frame_size=24576)


@pytest.mark.parametrize("row", or_skip([row for row in targets("animations.tsv") if "peer" not in row["method"]]))
def test_animation_sizes(row):
    dialect, method = row["method"].split(", ")
    goal = "smallest" if method == "smallest" else "original"
    frames = pairwise(frames_of(row["animation"]))
    sizes = [len(retropack.compress(frame, FORMAT, goal, previous=last, dialect=dialect)) for last, frame in frames]
    assert sum(sizes) == int(row["bytes"])
