"""Tapes for the Pentagon 512 and the MB-02+, and binaries for the SAM Coupé, on a bare Z80 with their ports."""

import random
import re

import numpy as np
import pytest
from PIL import Image, ImageSequence
from spectrum_boards import BANK, RETURN, RST_8, Large, Sam
from spectrum_support import DIALECTS, EXAMPLE, MODES, anim, as_frames, assemble, bulky, check_ticks, make, rolling

large = pytest.mark.parametrize("machine", ["pentagon512", "mb02"])


def play(here, machine, mode, screens, delays, *flags, rounds=2):
    report = make(here, screens, delays, "--machine", machine, "--mode", mode, *flags)
    assert report["warnings"] == []
    board = Large(machine).load(here / "out.tap")
    return report, check_ticks(board, mode, *as_frames(mode, screens, delays), rounds)


@large
@pytest.mark.parametrize("mode", MODES)
def test_half_a_megabyte_plays_at_50_frames_a_second(here, machine, mode):
    report, _ = play(here, machine, mode, bulky(390, 1200), [1] * 390, rounds=1)
    assert report["delta_size"] > 470_000


@large
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dialect", DIALECTS[:2] + DIALECTS[3:])
def test_the_other_dialects(here, machine, mode, dialect):
    play(here, machine, mode, rolling(6), [1, 1, 2, 1, 5, 1], "--dialect", dialect, rounds=3)


@large
@pytest.mark.parametrize(("mode", "stage"), [("single", "tape"), ("double", "ram")])
def test_the_second_stage_beyond_128k(here, machine, mode, stage):
    screens = [screen[:3500] + bytes([k + 1, 7, 9]) * 20 + screen[3560:] for k, screen in enumerate(bulky(110, 1500))]
    report, _ = play(here, machine, mode, screens, [2] * 110, "--second-stage", stage)
    assert report["delta_size"] > 150_000


@large
def test_once_gives_basic_its_memory_back(here, machine):
    screens = bulky(100, 1500)
    _, board = play(here, machine, "double", screens, [2] * 100, "--once", rounds=1)
    board.run_to(RETURN, 3)
    assert (board.has_basic, board.slots[3], board.screen, board.shown()) == (True, 0, 5, screens[-1])


@large
def test_a_plain_128k_reports_out_of_memory(here, machine):
    make(here, rolling(2), [1, 1], "--machine", machine)
    cpu = Large(128).load(here / "out.tap", machine, start=RST_8).cpu
    assert cpu.memory[int.from_bytes(cpu.memory[cpu.sp : cpu.sp + 2], "little")] == 3


# The SAM Coupé

SAM_PROGRAM = """
        org 32768
        call anim_start
        jp 0
        call anim_next
        jp 0
        include "out.asm"
"""


def sam_frames(here, count):
    """Load the files as the source says. Yields the picture and BC after each call."""
    (here / "game.asm").write_text(SAM_PROGRAM)
    sam = Sam()
    sam.cpu.set_memory_block(0x8000, assemble(here, "game.asm", "game.bin"))
    address = int(re.search(r"CODE (\d+)", (here / "out.asm").read_text())[1])
    data = (here / "out.bin").read_bytes()
    for at in range(0, len(data), BANK):
        sam.put((address + at) // BANK - 1, 0, data[at : at + BANK])
    for call in range(count):
        sam.cpu.pc, sam.cpu.sp = 0x8006 if call else 0x8000, 0x4F00
        sam.run_to(0)
        assert (sam.slots, sam.cpu.sp, sam.read("rom")) == (["rom", 0, 1, 2], 0x4F00, bytes(BANK))
        yield np.frombuffer(sam.shown(), np.uint8).reshape(192, 256, 3), sam.cpu.bc


def in_sevenths(path):
    with Image.open(path) as clip:
        return [np.asarray(frame.convert("RGB")) / 255 * 7 for frame in ImageSequence.Iterator(clip)]


def test_the_sam_shows_the_preview_which_is_near_the_source(here):
    report = anim(EXAMPLE, "-o", "out.bin", "--machine", "sam", "--frames", 8, "--preview", "a.gif")
    assert len(report["palette"]) == 16
    preview, source = in_sevenths("a.gif"), in_sevenths(EXAMPLE)
    for call, (picture, ticks) in enumerate(sam_frames(here, 18)):
        assert (picture == preview[call % 8].round()).all()
        assert np.abs(picture - source[call % 8]).max() < 1.5
        assert ticks == 1


@pytest.mark.parametrize("dialect", DIALECTS[1:])
@pytest.mark.parametrize("flags", [(), ("--once", "--banks", "9-28")], ids=str)
def test_the_sam_pages_through_a_long_clip(here, dialect, flags):
    """Noise in sixteen of the machine's own colours, which must come back exactly."""
    rng = np.random.default_rng(1)
    sevenths = np.array(random.Random(1).sample([*np.ndindex(4, 4, 4)], 16)) * 2 + np.arange(16)[:, None] % 2
    pictures = np.zeros((9, 192, 256), np.uint8)
    rows = 36 if dialect == "code" else 150
    for picture in pictures:
        picture[-rows:] = rng.integers(0, 16, (rows, 256))
    first, *rest = (Image.fromarray(np.rint(sevenths[picture] * 255 / 7).astype(np.uint8)) for picture in pictures)
    first.save("in.png", save_all=True, append_images=rest, duration=[200 + 20 * k for k in range(9)])
    assert anim("in.png", "-o", "out.bin", "--machine", "sam", "--dialect", dialect, *flags)["delta_size"] > 5 * BANK
    for call, (picture, ticks) in enumerate(sam_frames(here, 12)):
        ended = flags and call > 8
        assert (picture == sevenths[pictures[8 if ended else call % 9]]).all()
        assert ticks == (0 if ended else 10 + call % 9)
    anim("--unpack", "out.bin", "-o", "back", "--machine", "sam", "--dialect", dialect, *flags[:1])
    assert len(list((here / "back").iterdir())) == 9
