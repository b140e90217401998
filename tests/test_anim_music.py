"""Tunes: the sound chip's registers at every tick, while the screen shows its frames."""

import random

import pytest
from spectrum_boards import loaded
from spectrum_support import MODES, as_frames, assemble, bulky, check_ticks, make, rolling

import retropack
from retropack.spectrum import music

HEADER = b"PSG\x1a".ljust(16, b"\0")
MACHINES = [(48, "single"), *((machine, mode) for machine in (128, "pentagon512", "mb02") for mode in MODES)]
# Counts its calls into register 0, and spoils every register of the processor, as a tracker's player does.
MODULE = """
        org {address}
        ld a,1
        jr volume
        nop
        jp tick
        xor a
volume: ld bc,65533
        ld e,8
        out (c),e
        ld b,191
        out (c),a
        ret
tick:   ld hl,count
        inc (hl)
        xor a
        ld bc,65533
        out (c),a
        ld b,192
        outi
        ld (back+1),sp
        ld sp,{address}
        pop ix
        pop iy
        rept 2
        pop af
        pop bc
        pop de
        pop hl
        exx
        ex af,af'
        endm
back:   ld sp,0
        ld b,0
wait:   djnz wait
        ret
count:  defb 0
        defs 3000,85
"""


def tune(count):
    """What each tick writes: patterns that come again, rests, and now and then every register at once."""
    rng = random.Random(count)
    ticks = []
    while len(ticks) < count:
        kind = rng.random()
        if kind < 0.03:
            ticks += [{}] * rng.choice([1, 4, 9, 70 if count < 1000 else 2])
        elif kind < 0.08 and ticks:
            start = rng.randrange(len(ticks))
            ticks += ticks[start : start + rng.choice([3, 12, 80 if count < 1000 else 5])]
        else:
            ticks.append({number: rng.randrange(16) for number in rng.sample(range(14), rng.choice([2, 9, 14, 14]))})
    return ticks[:count]


def psg(ticks):
    data = b"".join(b"\xff" + bytes(byte for pair in tick.items() for byte in pair) for tick in ticks)
    return HEADER + data.replace(b"\xff" * 4, b"\xfe\x01") + b"\xfd"


def listen(machine, count):
    """The chip in the middle of each of the first ticks."""
    machine.run_to("tick")
    begin = machine.time - machine.time % machine.frame_time
    for tick in range(count):
        machine.run(-1, begin + tick * machine.frame_time + 30000)
        yield machine.chip


def check_tune(machine, ticks, count):
    registers, restarts = [0] * 16, 0
    for tick, chip in enumerate(listen(machine, count)):
        if not tick % len(ticks):
            registers[:13] = [0] * 13
        for number, value in ticks[tick % len(ticks)].items():
            registers[number] = value
        restarts += 13 in ticks[tick % len(ticks)]
        assert (chip.registers, chip.restarts) == (registers, restarts), f"tick {tick}"


def with_slow_frames():
    """Two of these take over two ticks to draw, and have one."""
    screens = rolling(8)
    screens[4] = random.Random(1).randbytes(6912)
    return screens, [1] * 8


@pytest.mark.parametrize(("machine", "mode"), MACHINES)
def test_no_tick_is_skipped_while_a_slow_frame_is_drawn(here, machine, mode):
    ticks = tune(200)
    (here / "a.psg").write_bytes(psg(ticks))
    report = make(here, *with_slow_frames(), "--machine", machine, "--mode", mode, "--music", "a.psg")
    assert report["worst_frame"]["t_states"] > 2 * report["worst_frame"]["budget"]
    check_tune(loaded(here / "out.tap", machine), ticks, 450)


@pytest.mark.parametrize(("machine", "name"), [(128, "out.sna"), ("pentagon512", "out.tap")])
def test_a_long_tune_runs_through_several_banks(here, machine, name):
    ticks = tune(4500)
    assert len(music.read_psg(psg(ticks)).pieces) > 2
    (here / "a.psg").write_bytes(psg(ticks))
    make(here, rolling(4), [1] * 4, "--machine", machine, "--mode", "double", "--music", "a.psg", output=name)
    check_tune(loaded(here / name, machine), ticks, 4600)


def module(here, address):
    (here / "tune.asm").write_text(MODULE.format(address=address))
    assemble(here, "tune.asm", "tune.bin")
    return "--music", "tune.bin", *(("--music-address", address) if address != 49152 else ())


@pytest.mark.parametrize(("machine", "mode"), MACHINES)
def test_a_module_is_called_once_a_tick(here, machine, mode):
    make(here, *with_slow_frames(), "--machine", machine, "--mode", mode, *module(here, 49152))
    for tick, chip in enumerate(listen(loaded(here / "out.tap", machine), 60), 1):
        assert (chip.registers[0], chip.registers[8]) == (tick, 1)


@pytest.mark.parametrize(
    ("machine", "mode", "address", "flags"),
    [
        (48, "single", 40000, ()),
        (128, "single", 49152, ("--second-stage", "tape")),
        (128, "double", 25000, ("--second-stage", "ram")),
        (128, "interlace", None, ()),
        ("pentagon512", "double", 60000, ()),
        ("mb02", "interlace", 49152, ("--dialect", "code")),
    ],
    ids=str,
)
def test_frames_stay_on_time_beside_music_in_a_full_memory(here, machine, mode, address, flags):
    (here / "a.psg").write_bytes(psg(tune(300)))
    screens = bulky(60 if machine == 48 else 190, 500)
    delays = [1] * len(screens)
    flags += module(here, address) if address else ("--music", "a.psg")
    assert make(here, screens, delays, "--machine", machine, "--mode", mode, *flags)["warnings"] == []
    check_ticks(loaded(here / "out.tap", machine), mode, *as_frames(mode, screens, delays))


@pytest.mark.parametrize("is_module", [False, True])
def test_once_ends_in_silence(here, is_module):
    (here / "a.psg").write_bytes(psg([{8: 15, 9: 15, 10: 15}] * 30))
    make(here, rolling(3), [2] * 3, "--once", *(module(here, 49152) if is_module else ("--music", "a.psg")))
    spectrum = loaded(here / "out.tap", 128)
    assert all(chip.registers[8] for chip in listen(spectrum, 5))
    spectrum.run(-1, spectrum.time + 50 * spectrum.frame_time)
    assert spectrum.chip.registers[8:11] == [0, 0, 0]
    assert (spectrum.sim.memory[23610], spectrum.sim.memory[23621]) == (255, 10)  # 0 OK, in line 10


def test_the_time_of_music_comes_off_the_budget(here):
    def budget(*flags, output="out.tap"):
        return make(here, rolling(2), [1, 1], "--machine", 128, *flags, output=output)["worst_frame"]["budget"]

    silent = budget()
    assert silent - budget(*module(here, 49152), "--music-time", 5000) == 5000 + music.MODULE_OVERHEAD
    assert budget(output="out.bin") - budget("--music-time", 5000, output="out.bin") == 5000
    (here / "a.psg").write_bytes(psg(tune(200)))
    allowed = silent - budget("--music", "a.psg")
    spectrum = loaded(here / "out.tap", 128)
    times = []
    for _ in range(210):
        spectrum.run_to("tick_end")
        start = spectrum.time
        spectrum.run_to(spectrum.symbols["music_page"] - 1)  # the interrupt's RET
        times.append(spectrum.time - start)
    assert 0.7 * allowed < max(times) <= allowed


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.psg", b"hello", "no .psg file"),
        ("a.psg", HEADER, "the tune is empty"),
        ("a.psg", HEADER + b"\xff\x07", "inside a command"),
        ("a.psg", HEADER + b"\xfe\xff" * 200, "limit of an hour"),
        ("a.pt3", b"ProTracker 3.5 compilation of", "no player in it"),
        ("a.bin", b"\xc9", "too short"),
        ("a.bin", bytes(20000), "past the end of memory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_tune_is_named(here, name, data, message):
    (here / name).write_bytes(data)
    (here / "in.scr").write_bytes(bytes(6912))
    with pytest.raises(retropack.Error, match=f"^{name}: .*{message}"):
        retropack.animate("in.scr", "out.tap", music=name)
