"""The machines that skoolkit lacks, as a bare Z80 with their ports. They have no ROM and no contention."""

import struct
from functools import reduce
from operator import xor

from spectrum_support import Chip, Emulator, Spectrum
from support import judge

from retropack.spectrum.dialects import tape_symbols

BANK = 0x4000
RST_8, LD_BYTES, RETURN = 0x0008, 0x0556, 0x1303
CLOCK_WRAP = 100_000  # the processor counts its T-states modulo this
PULSE = 32  # T-states for which an interrupt is held


class Board(Emulator):
    """`slots` names the memory in each quarter of the address space. Paging copies it out and in."""

    def __init__(self, slots, frame_time):
        self.cpu = judge("z80").Z80Machine()
        self.cpu.set_output_callback(self.out)
        self.slots, self.frame_time = slots, frame_time
        self.stored = {}
        self.symbols = {}
        self.time = 0
        self.traps = {}

    @property
    def pc(self):
        return self.cpu.pc

    @property
    def bc(self):
        return self.cpu.bc

    def read(self, name):
        if name in self.slots:
            at = BANK * self.slots.index(name)
            return bytes(self.cpu.memory[at : at + BANK])
        return self.stored.get(name, bytes(BANK))

    def page(self, slot, name):
        if self.slots[slot] != name:
            assert name not in self.slots, "this judge cannot show one memory in two places"
            self.stored[self.slots[slot]] = self.read(self.slots[slot])
            self.cpu.set_memory_block(BANK * slot, self.read(name))
            self.slots[slot] = name

    def put(self, name, offset, data):
        assert offset + len(data) <= BANK
        if name in self.slots:
            self.cpu.set_memory_block(BANK * self.slots.index(name) + offset, data)
        else:
            self.stored[name] = self.read(name)[:offset] + data + self.read(name)[offset + len(data) :]

    def run(self, stop, until):
        cpu = self.cpu
        stops = {stop, *self.traps} - {-1}
        for address in stops:
            cpu.set_breakpoint(address)
        while self.time < until:
            before = cpu.frame_tick
            into = self.time % self.frame_time
            if cpu.pc in self.traps:
                self.traps[cpu.pc]()
            elif into < PULSE and cpu.iff1 and not cpu.int_disabled:
                cpu.on_handle_active_int()
            elif cpu.pc in stops:
                cpu.step_over_breakpoint()
            else:
                cpu.ticks_to_stop = 1 if into < PULSE else min(until - self.time, self.frame_time - into, 90_000)
                cpu.run()
            self.time += (cpu.frame_tick - before) % CLOCK_WRAP
            if cpu.pc == stop:
                break
        for address in stops:
            cpu.clear_breakpoint(address)


class Large(Board):
    """A Pentagon 512, a 128K with an MB-02+, or a plain 128K."""

    def __init__(self, machine):
        super().__init__(["rom", 5, 2, 0], 71680 if machine == "pentagon512" else 70908)
        self.machine = machine
        self.screen = 5
        self.writable = False
        self.chip = Chip()
        self.cpu.mark_addrs(0, BANK, self.cpu.WRITE_MARK)
        self.cpu.set_write_callback(self._write)
        self.cpu.sp = 0x5FE0
        self.cpu.set_memory_block(0x5FE0, struct.pack("<H", RETURN))
        if machine == "mb02":
            self.out(23, 64)

    def _write(self, address, value):
        if address >= BANK or self.writable:
            self.cpu.memory[address] = value

    def out(self, port, value):
        self.chip.out(port, value)
        if port == 0x7FFD:
            assert value & 48 == 16, "the 48K ROM stays in, and paging is never locked"
            self.screen = 7 if value & 8 else 5
            self.page(3, value & 7 | (value >> 6 << 3 if self.machine == "pentagon512" else 0))
        elif port & 255 == 23 and self.machine == "mb02":
            assert value >> 6 == 1, "the other values bring in a ROM, or reset the machine"
            self.writable = bool(value & 32)
            assert not self.writable or value & 31 > 1, "pages 0 and 1 hold its BASIC and its DOS"
            self.page(0, f"page {value & 31}")

    @property
    def has_basic(self):
        return self.slots[0] in ("rom", "page 0")

    def shown(self):
        return self.read(self.screen)[:6912]

    def load(self, tape, player=None, start=None):
        """Do what the tape's BASIC does, and run its loader up to `start`, with the ROM's routine trapped."""
        data = tape.read_bytes()
        blocks = []
        while data:
            size = int.from_bytes(data[:2], "little")
            assert reduce(xor, data[2 : 2 + size]) == 0
            blocks.append(data[2 : 1 + size])
            data = data[2 + size :]
        _, _, header, code, *blocks = blocks
        cpu = self.cpu
        cpu.pc = int.from_bytes(header[14:16], "little")
        cpu.set_memory_block(cpu.pc, code[1:])

        def ld_bytes():
            block = blocks.pop(0)
            assert self.has_basic
            assert (cpu.a, cpu.f & 1, cpu.de) == (block[0], 1, len(block) - 1)
            cpu.set_memory_block(cpu.ix, block[1:])
            cpu.pc = int.from_bytes(cpu.memory[cpu.sp : cpu.sp + 2], "little")
            cpu.sp += 2

        self.symbols = tape_symbols(player or self.machine)
        self.traps = {LD_BYTES: ld_bytes}
        self.run_to(start or "play", 3000)
        self.traps = {}
        assert start or not blocks
        return self


class Sam(Board):
    """A SAM Coupé of 512K as BASIC leaves it: the ROM, then pages 0, 1 and 2."""

    def __init__(self):
        super().__init__(["rom", 0, 1, 2], 119808)
        self.ports = {250: 31, 251: 1, 252: 30}
        self.palette = [0] * 16
        self.cpu.set_input_callback(lambda port: self.ports[port & 255])

    def out(self, port, value):
        if port & 255 == 248:
            self.palette[port >> 8 & 15] = value
            return
        self.ports[port & 255] = value
        low, high = self.ports[250], self.ports[251]
        names = [low & 31 if low & 32 else "rom", low + 1 & 31, high & 31, high + 1 & 31]
        for slot, name in enumerate(names):
            if name != self.slots[slot]:
                self.page(slot, f"nothing {slot}")  # a page may move from one slot to the next
        for slot, name in enumerate(names):
            self.page(slot, name)

    def shown(self):
        """The picture, as red, green and blue from 0 to 7."""
        page = self.ports[252] & 31
        assert (self.ports[252] >> 5 & 3, page & 1) == (3, 0), "mode 4, from an even page"
        colours = [
            bytes(4 * (entry >> high & 1) + 2 * (entry >> high - 4 & 1) + (entry >> 3 & 1) for high in (5, 6, 4))
            for entry in self.palette
        ]
        pairs = [left + right for left in colours for right in colours]
        return b"".join(map(pairs.__getitem__, (self.read(page) + self.read(page + 1))[:24576]))


def loaded(tape, machine):
    """Whichever judge has the machine, about to play the tape."""
    return Spectrum(tape, machine) if machine in (48, 128) else Large(machine).load(tape)
