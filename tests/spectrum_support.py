"""Z80 judges for the Spectrum tests, and small animations of our own."""

import contextlib
import io
import json
import random
import subprocess
from itertools import accumulate

import art
import pytest
from support import ROOT, judge, judge_program

from retropack.cli import main
from retropack.spectrum.dialects import tape_symbols

DIALECTS = ("printed", "prose", "compact", "code")
MODES = ("single", "double", "interlace")
EXAMPLE = ROOT / "examples/lighthouse.gif"
FRAME_TIME = {48: 69888, 128: 70908}
RETURN = 0x0100


def anim(*args):
    """Run `retropack anim` in this process, which is quicker than support.run, and return its report."""
    with contextlib.redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
        main(["anim", *map(str, args), "--json"])
    assert stop.value.code == 0
    return json.loads(out.getvalue())


def rolling(count):
    """A ball that rolls, under specks and stripes that reach both ends of the screen."""
    screens = []
    for number in range(count):
        rng = random.Random(number)
        screen = bytearray(art.spectrum_screen(number % 32))
        for at in (0, 6143, 6144, 6399, 6400, 6911, *rng.sample(range(6912), 20)):
            screen[at] = rng.choice([screen[at], rng.randrange(256)])
        screen[300 + number : 400] = bytes([number % 256]) * max(0, 100 - number)
        screen[4000:4060] = rng.randbytes(6) * 10
        screens.append(bytes(screen))
    return screens


def bulky(count, size):
    """Frames whose deltas are about `size` bytes that nothing shrinks."""
    rng = random.Random(count)
    return [bytes(2000) + rng.randbytes(size) + bytes(4912 - size) for _ in range(count)]


def scrolling_noise():
    """24 frames whose deltas of 600 bytes do not shrink alone, though each is nearly the one before."""
    noise = random.Random(1).randbytes(700)
    return [bytes(2000) + noise[3 * k : 3 * k + 600] + bytes(4312) for k in range(24)]


def sca(screens, delays, border=0):
    header = b"SCA\1\0\1\xc0\0" + bytes([border]) + len(screens).to_bytes(2, "little") + b"\0\x0e\0"
    return header + bytes(delays) + b"".join(screens)


def make(here, screens, delays, *flags, output="out.tap"):
    (here / "in.sca").write_bytes(sca(screens, delays))
    return anim("in.sca", "-o", output, *flags)


def as_frames(mode, screens, delays):
    """Interlace takes screens in pairs."""
    if mode != "interlace":
        return screens, delays
    fields = list(zip(screens[::2], screens[1::2], strict=True))
    return fields, list(map(sum, zip(delays[::2], delays[1::2], strict=True)))


def assemble(folder, *args):
    subprocess.run([judge_program("pasmo"), *args], cwd=folder, check=True)
    return (folder / args[1]).read_bytes()


class Z80:
    """A bare processor with 64K of RAM."""

    def __init__(self, blocks):
        self.cpu = judge("z80").Z80Machine()
        for address, data in blocks.items():
            self.cpu.set_memory_block(address, data)
        self.cpu.set_breakpoint(RETURN)

    def call(self, address, **registers):
        """Returns the T-states up to the end of the routine's RET."""
        self.cpu.set_memory_block(0x0200, RETURN.to_bytes(2, "little"))
        for name, value in {"sp": 0x0200, "pc": address, **registers}.items():
            setattr(self.cpu, name, value)
        self.cpu.ticks_to_stop = limit = 20_000_000
        while self.cpu.pc != RETURN:
            assert self.cpu.ticks_to_stop, "the routine never returned"
            self.cpu.run()
        return limit - self.cpu.ticks_to_stop

    def read(self, address, size):
        return bytes(self.cpu.memory[address : address + size])


class Chip:
    """The AY sound chip's registers, and how often its envelope has been restarted."""

    def __init__(self):
        self.registers = [0] * 16
        self.chosen = self.restarts = 0

    def out(self, port, value):
        if port == 0xFFFD:
            self.chosen = value
        elif port == 0xBFFD:
            self.registers[self.chosen] = value
            self.restarts += self.chosen == 13


class Emulator:
    """A machine with `time`, `pc`, `frame_time`, `symbols`, `run(stop, until)` and `shown()`."""

    def run_to(self, stop, ticks=300):
        address = self.symbols.get(stop, stop)
        self.run(address, self.time + ticks * self.frame_time)
        assert self.pc == address

    def watch(self, ticks, moments):
        """For each tick from the first step on, the shown screen at these T-states into it."""
        frame = self.frame_time
        self.run_to("step_wait")
        self.run_to("tick_show")
        begin = self.time - self.time % frame
        for tick in range(ticks):
            seen = []
            for moment in moments:
                self.run(-1, begin + tick * frame + moment)
                seen.append(self.shown())
            yield seen


class Spectrum(Emulator):
    """skoolkit's simulator, with contention, from a .sna file or once the real ROM has loaded a tape up to `start`."""

    def __init__(self, path, machine, *config, start=None):
        skoolkit, self.utils = judge("skoolkit"), judge("skoolkit.simutils")
        self.machine = machine
        self.frame_time = FRAME_TIME[machine]
        self.symbols = tape_symbols()
        start = start or self.symbols["play"]
        snapshot = str(path if path.suffix == ".sna" else path.with_suffix(".szx"))
        if path.suffix != ".sna":
            settings = [word for item in (f"machine={machine}", "timeout=2000", *config) for word in ("-c", item)]
            with contextlib.redirect_stdout(io.StringIO()):
                judge("skoolkit.tap2sna").main([*settings, "--start", str(start), str(path), snapshot])
        self.snap = snap = judge("skoolkit.snapshot").Snapshot.get(snapshot)
        assert snap.pc == start
        if path.suffix == ".sna" and machine == 48:
            snap.sp += 2  # skoolkit reads PC from the stack, but leaves it there
        self.sim = self.utils.from_snapshot(skoolkit.CCMIOSimulator, snap)
        tracer = judge("skoolkit.trace").Tracer
        tracer = tracer(self.sim, snap.border, snap.out7ffd, snap.outfffd, list(snap.ay), snap.outfe, False)
        self.chip = Chip()
        write_port = tracer.write_port

        def listen(registers, port, value, *rest):
            self.chip.out(port, value)
            write_port(registers, port, value, *rest)

        tracer.write_port = listen
        self.sim.set_tracer(tracer)

    @property
    def time(self):
        return self.sim.registers[self.utils.T]

    @property
    def pc(self):
        return self.sim.registers[self.utils.PC]

    @property
    def bc(self):
        return self.sim.registers[self.utils.B] << 8 | self.sim.registers[self.utils.C]

    def run(self, stop, until):
        self.sim.trace(self.pc, stop, 0, until, True, None, None, None, None, None)

    def shown(self):
        memory = self.sim.memory
        if self.machine == 48:
            return bytes(memory[16384:23296])
        return bytes(memory.banks[7 if memory.o7ffd & 8 else 5][:6912])


def check_playback(tape, machine, mode, frames, delays, rounds=2, config=()):
    return check_ticks(Spectrum(tape, machine, *config), mode, frames, delays, rounds)


def check_ticks(spectrum, mode, frames, delays, rounds=2):
    """Every frame exactly, in order and on time, judged only by what is on the screen and when.

    One screen must change in a frame's first tick and be right when its last ends. Two must be right from the top
    of the picture to its bottom, in every tick. `frames` holds screens, or pairs of them for interlace.
    """
    due = [frame for frame, delay in zip(frames, delays, strict=True) for _ in range(delay)] * rounds
    ends = set(accumulate(list(delays) * rounds))
    late = spectrum.frame_time - 100
    for tick, seen in enumerate(spectrum.watch(len(due), (14000, 36000, late))):
        wanted = due[tick][tick & 1] if mode == "interlace" else due[tick]
        if mode != "single":
            assert seen == [wanted] * 3, f"tick {tick}"
        elif tick + 1 in ends:
            assert seen[-1] == wanted, f"tick {tick}"
        elif tick and due[tick - 1] != wanted:
            assert seen[-1] != due[tick - 1], f"tick {tick}"
    return spectrum
