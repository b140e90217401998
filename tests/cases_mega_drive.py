"""How the shared suite drives Kosinski, Nemesis and Enigma."""

import brute_mega_drive
from case import Case

import retropack


class Padded(Case):
    """Sega's Kosinski encoder pads to 16 bytes. The suite gets the stream without that."""

    def pack(self, data):
        raw, packed, reading = super().pack(data)
        return raw, packed[: retropack.read(packed, self.format, **reading).packed_size], reading


def as_words(raw):
    return raw + bytes(len(raw) & 1), {}


def as_modules(raw):
    return as_words(raw[:0xFFFE] or b"\0")


def as_tiles(raw):
    return raw + bytes(-len(raw) % 32) or bytes(32), {}


CASES = [
    Case("kosinski", {}, minimum=brute_mega_drive.kosinski),
    Case("kosinski", {"moduled": True}, as_modules, brute_mega_drive.kosinski),
    Padded("kosinski", {}, goal="original"),
    Padded("kosinski", {"moduled": True}, as_modules, goal="original"),
    Case("nemesis", {}, as_tiles),
    Case("nemesis", {}, as_tiles, goal="original"),
    Case("enigma", {}, as_words),  # its brute-force search needs maps of its own; see test_mega_drive.py
    Case("enigma", {}, as_words, goal="original"),
]
