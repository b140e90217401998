"""Tunes for the AY chip: a .psg file, which is packed for players/music.asm, or a module that has its own player."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from retropack.core.errors import DataError, LimitError

MAGIC = b"PSG\x1a"
MODULE_ADDRESS = 0xC000
PSG_T_STATES = 2000  # the most that a tick of players/music.asm takes
MODULE_T_STATES = 11_000  # a module's time cannot be read from it; this allows for a tracker's usual player
MODULE_OVERHEAD = 700  # paging, and saving every register
MAX_TICKS = 50 * 3600
ENVELOPE = 13  # writing this register restarts the envelope, even with the same value
QUIET, AGAIN, JUMP = 0x40, 0x80, 0xC0
LONGEST = 64  # ticks in a quiet token, and tokens played again by one
LINK = struct.Struct("<BHB")
PIECE = 16_000  # bytes at most, so that a piece fits in any whole bank
TRIES = 32  # earlier places that are compared for each token
# Tunes that trackers save without a player, and how such files start.
UNCOMPILED = (b"ProTracker 3", b"Vortex Tracker", b"[Module]", b"ZXAYEMUL", b"KSA SOFTWARE", b"YM5!", b"YM6!")


class Psg(NamedTuple):
    """Each piece lies whole in one bank, and ends in room for the LINK to the next."""

    ticks: list[dict[int, int]]
    pieces: tuple[bytes, ...]

    def cut(self, count: int) -> "Psg":
        """The first `count` ticks."""
        return _packed(self.ticks[:count])


class Module(NamedTuple):
    code: bytes
    address: int


def is_psg(name: str, data: bytes) -> bool:
    return data.startswith(MAGIC) or name.lower().endswith(".psg")


def read_module(data: bytes, address: int) -> Module:
    if data.startswith(UNCOMPILED):
        raise DataError("this tune has no player in it; export it as .psg, or compiled with its player")
    if len(data) < 9:
        raise DataError("the file is too short for a module, which is called at its bytes 0, 5 and 8")
    if (excess := address + len(data) - 0x10000) > 0:
        raise LimitError(f"from address {address}, the module runs {excess:,} bytes past the end of memory", excess)
    return Module(data, address)


def read_psg(data: bytes) -> Psg:
    return _packed(_ticks(data))


def _packed(ticks: list[dict[int, int]]) -> Psg:
    return Psg(ticks, tuple(_pieces(list(_tokens(ticks)))))


def _ticks(data: bytes) -> list[dict[int, int]]:
    """What is written in each tick, by register."""
    if not data.startswith(MAGIC):
        raise DataError("this is no .psg file: it does not start with PSG and 0x1A", 0)
    ticks: list[dict[int, int]] = []
    at = 16
    while at < len(data) and data[at] != 0xFD:
        if data[at] == 0xFF:
            ticks.append({})
            at += 1
        elif at + 1 == len(data):
            raise DataError(f"the file ends at 0x{len(data):X}, inside a command", len(data))
        else:
            command, value = data[at : at + 2]
            if command == 0xFE:
                ticks += ({} for _ in range(4 * value))
            elif command <= ENVELOPE:
                ticks = ticks or [{}]
                ticks[-1][command] = value
            at += 2
        if len(ticks) > MAX_TICKS:
            raise LimitError("the tune lasts over the limit of an hour")
    if not ticks:
        raise DataError("the tune is empty")
    return ticks


def _tokens(ticks: list[dict[int, int]]) -> Iterator[bytes]:
    """The first tick sets every register, so that the tune sounds the same each time round."""
    registers: dict[int, int] = {}
    records = []
    for tick in (dict.fromkeys(range(ENVELOPE), 0) | ticks[0], *ticks[1:]):
        written = sorted(number for number in tick if number == ENVELOPE or tick[number] != registers.get(number))
        registers |= tick
        mask = sum(1 << number for number in written)
        records.append(mask.to_bytes(2, "big") + bytes(tick[number] for number in written) if mask else b"")
    for sounding, group in groupby(records, bool):
        if sounding:
            yield from group
        else:
            count = len(list(group))
            yield from (bytes((QUIET + min(LONGEST, left) - 1,)) for left in range(count, 0, -LONGEST))


def _pieces(tokens: list[bytes]) -> Iterator[bytes]:
    """Where a series of tokens already stands in the piece, it is played again from there."""
    k = 0
    while k < len(tokens):
        piece = bytearray()
        places: dict[bytes, list[int]] = defaultdict(list)
        while k < len(tokens) and len(piece) < PIECE:
            found = (_repeated(piece, at, tokens, k) for at in places[tokens[k]][-TRIES:])
            size, count, at = max(found, default=(0, 0, 0))
            if size > 4:
                piece += struct.pack("<Bh", AGAIN + count - 1, at - len(piece) - 3)
                k += count
            else:
                places[tokens[k]].append(len(piece))
                piece += tokens[k]
                k += 1
        yield bytes(piece + bytes(LINK.size))


def _repeated(piece: bytearray, at: int, tokens: list[bytes], first: int) -> tuple[int, int, int]:
    """The bytes and the number of the tokens from `first` on that stand in the piece at `at`, and `at` itself."""
    size = count = 0
    while count < LONGEST and first + count < len(tokens) and piece.startswith(tokens[first + count], at + size):
        size += len(tokens[first + count])
        count += 1
    return size, count, at
