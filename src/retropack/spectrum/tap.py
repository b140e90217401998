"""The .tap and .tzx containers, and the one line of BASIC that starts a tape."""

import struct
from functools import reduce
from operator import xor

HEADER, DATA = 0, 255
PROGRAM, CODE = 0, 3
TZX_HEADER, TZX_STANDARD = b"ZXTape!\x1a\x01\x14", 0x10
PAUSE = 1000  # milliseconds
BORDER, CLEAR, LOAD, CODE_WORD, RANDOMIZE, USR = b"\xe7", b"\xfd", b"\xef", b"\xaf", b"\xf9", b"\xc0"


def block(flag: int, payload: bytes) -> bytes:
    return struct.pack("<HB", len(payload) + 2, flag) + payload + bytes((reduce(xor, payload, flag),))


def payloads(tape: bytes) -> list[bytes]:
    """The contents of the blocks of a tape that we wrote."""
    return [whole[1:-1] for whole in _blocks(tape)]


def _blocks(tape: bytes) -> list[bytes]:
    found = []
    at = 0
    while at < len(tape):
        end = at + 2 + int.from_bytes(tape[at : at + 2], "little")
        found.append(tape[at + 2 : end])
        at = end
    return found


def as_tzx(tape: bytes) -> bytes:
    """The same blocks at the ROM's speed, each followed by a pause in which the loader can unpack it."""
    blocks = (struct.pack("<BHH", TZX_STANDARD, PAUSE, len(whole)) + whole for whole in _blocks(tape))
    return TZX_HEADER + b"".join(blocks)


def starter(name: str, border: int, lowest: int, address: int, code: bytes) -> bytes:
    """A program that frees memory from `lowest` up, loads `code` at `address` and calls it; then that code."""
    statements = (
        BORDER + _number(border),
        CLEAR + _number(lowest - 1),
        LOAD + b'""' + CODE_WORD,
        RANDOMIZE + USR + _number(address),
    )
    text = b":".join(statements) + b"\r"
    line = struct.pack(">H", 10) + struct.pack("<H", len(text)) + text
    return _saved(PROGRAM, name, line, 10, len(line)) + _saved(CODE, name, code, address, 0x8000)


def _saved(kind: int, name: str, data: bytes, first: int, second: int) -> bytes:
    # The ROM prints the name, and would obey control codes and spell out tokens.
    plain = "".join(letter if " " <= letter <= "~" else "?" for letter in name[:10]).ljust(10).encode("ascii")
    return block(HEADER, struct.pack("<B10sHHH", kind, plain, len(data), first, second)) + block(DATA, data)


def _number(value: int) -> bytes:
    return b"%d" % value + struct.pack("<BHHB", 0x0E, 0, value, 0)
