"""Binaries in banks, and labels: assembled with pasmo into a program of our own, and played from the files."""

import re
import struct

import pytest
from spectrum_boards import Large
from spectrum_support import (
    DIALECTS,
    MODES,
    Z80,
    Spectrum,
    anim,
    as_frames,
    assemble,
    bulky,
    check_ticks,
    make,
    rolling,
    scrolling_noise,
)
from support import run

START = 32768
# The judges wait for two labels of a tape's player. Here they stand where the first tick is about to begin, and has.
PROGRAM = """
        org 32768
        di
        ld sp,32768
        ld a,high vectors
        ld i,a
        im 2
        call {label}_start
        ei
step_wait:
        ld a,(ticks)
        or a
        jr z,step_wait
tick_show:
        call {label}_next
        ld a,c
        or a
        jr z,$
        ld a,(due)
        add a,c
        ld (due),a
        ld hl,ticks
wait:   cp (hl)
        jr nz,wait
        jr tick_show
due:    defb 1
ticks:  defb 0
        org 33153
        push af
        ld a,(ticks)
        inc a
        ld (ticks),a
        pop af
        ei
        ret
        org 33280
vectors: defs 257,129
        include "out.asm"
"""


def machine_with_files(here, machine, program):
    """Each file goes where the source's comment says."""
    board = Large(machine)
    assert len(program) <= 0x4000
    board.cpu.set_memory_block(START, program)
    board.cpu.pc = START
    notes = re.findall(r";   (\S+) into (bank|page) (\d+), at address (\d+)", (here / "out.asm").read_text())
    assert sorted(note[0] for note in notes) == sorted(path.name for path in here.glob("out.*.bin"))
    for name, kind, number, address in notes:
        board.put(
            int(number) if kind == "bank" else f"page {number}", int(address) % 0x4000, (here / name).read_bytes()
        )
    if machine != 128:
        return board
    banks = [board.read(bank) for bank in (5, 2, 0, 1, 3, 4, 6, 7)]
    (here / "game.sna").write_bytes(b"".join([bytes(27), *banks[:3], struct.pack("<HBB", START, 16, 0), *banks[3:]]))
    return Spectrum(here / "game.sna", 128, start=START)


def started(here, machine, label="anim"):
    (here / "game.asm").write_text(PROGRAM.format(label=label))
    emulator = machine_with_files(here, machine, assemble(here, "game.asm", "game.bin", "game.sym"))
    lines = map(str.split, (here / "game.sym").read_text().splitlines())
    emulator.symbols = {name: int(value[:-1], 16) for name, _, value in lines}
    return emulator


def check_binary(here, machine, mode, screens, delays, *flags, label="anim"):
    """The program above calls for the second frame at once, so what it plays is the loop from there on."""
    report = make(here, screens, delays, "--machine", machine, "--mode", mode, *flags, output="out.bin")
    assert report["warnings"] == []
    frames, delays = as_frames(mode, screens, delays)
    emulator = started(here, machine, label)
    emulator.run_to("step_wait")
    assert (emulator.shown(), emulator.bc) == (screens[0], 1)
    if mode == "interlace":  # tick by tick, and the judge counts fields from the second
        frames = [fields[::-1] for fields, delay in zip(frames, delays, strict=True) for _ in range(delay)]
        delays = [1] * len(frames)
    check_ticks(emulator, mode, [*frames[1:], frames[0]], [*delays[1:], delays[0]])
    return report


@pytest.mark.parametrize("machine", [128, "pentagon512", "mb02"])
@pytest.mark.parametrize("mode", MODES)
def test_every_machine_and_mode(here, machine, mode):
    count, size = (150, 500) if machine == 128 else (150, 1100)
    report = check_binary(here, machine, mode, bulky(count, size), [1, 1, 1, 2, 4, 1] * (count // 6))
    assert len(report["outputs"]) >= 2 + report["delta_size"] / 0x4000 > 6


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("flags", [(), ("--second-stage", "ram")], ids=str)
def test_every_dialect_under_a_label(here, dialect, flags):
    flags += ("--dialect", dialect, "--label", "intro", "--banks", "3,6")
    report = check_binary(here, 128, "double", rolling(7), [1, 3, 2, 2, 2, 2, 2], *flags, label="intro")
    assert report["outputs"] == ["out.bin", "out.asm", "out.bank3.bin"]


@pytest.mark.parametrize("mode", ["single", "double"])
def test_earlier_frames_serve_as_prefixes(here, mode):
    report = check_binary(here, 128, mode, scrolling_noise(), [1] * 24, "--second-stage", "ram")
    assert report["delta_size"] < 3 * 600 + 24 * 40
    if mode == "single":
        assert report["outputs"] == ["out.bin", "out.asm"]  # it needs no paging
        anim("--unpack", "out.bin", "-o", "back", "--second-stage", "ram")
        assert [path.read_bytes() for path in sorted((here / "back").iterdir())] == scrolling_noise()


@pytest.mark.parametrize("mode", MODES)
def test_once_ends_with_zero_and_the_last_frame(here, mode):
    screens = rolling(6)
    make(here, screens, [1] * 6, "--machine", 128, "--mode", mode, "--banks", 4, "--once", output="out.bin")
    spectrum = started(here, 128)
    spectrum.run(-1, spectrum.time + 40 * spectrum.frame_time)
    assert spectrum.bc == 0
    assert (spectrum.shown(), spectrum.sim.memory.o7ffd) == (screens[-2 if mode == "interlace" else -1], 16)


def test_two_animations_play_in_one_program(here):
    clips = {"intro": rolling(3), "outro": bulky(3, 50), "anim": rolling(6)[3:]}
    for label, screens in clips.items():
        make(here, screens, [1] * 3, *(("--label", label) if label != "anim" else ()), output=f"{label}.bin")
    jumps = "".join(f" jp {label}_start\n jp {label}_next\n" for label in clips)
    includes = "".join(f' include "{label}.asm"\n' for label in clips)
    (here / "game.asm").write_text(f" org {START}\n{jumps}{includes}")
    z80 = Z80({START: assemble(here, "game.asm", "game.bin")})
    for k, screens in enumerate(clips.values()):
        for call in range(5):
            z80.call(START + 6 * k + 3 * bool(call))
            assert z80.read(0x4000, 6912) == screens[call % 3]


@pytest.mark.parametrize("flags", [(), ("--mode", "interlace"), ("--machine", "mb02"), ("--machine", "sam")], ids=str)
def test_the_label_starts_every_symbol(here, flags):
    make(here, rolling(4), [1] * 4, "--label", "a", *flags, output="out.bin")
    assemble(here, "out.asm", "game.bin", "game.sym")
    assert {line[:2] for line in (here / "game.sym").read_text().splitlines()} == {"a_"}


def test_without_a_label_the_players_keep_their_names(here):
    make(here, rolling(2), [1, 1], output="out.bin")
    assert {"zx0", "compact_draw"} <= set(re.findall(r"(?m)^(\w+):", (here / "out.asm").read_text()))


def test_bank_files_from_an_earlier_run_are_named(here):
    make(here, rolling(4), [1] * 4, "--mode", "double", "--banks", 1, output="out.bin")
    assert "bank files" in run("anim", "--unpack", "out.bin", "-o", "back", status=2).err
    (warning,) = make(here, rolling(2), [1, 1], output="out.bin")["warnings"]
    assert warning.startswith("out.bank1.bin: from an earlier run")
    assert anim("--unpack", "out.bin", "-o", "back")["frames"] == 2
