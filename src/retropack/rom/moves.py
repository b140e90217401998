"""Finds the bytes of a new image that lie elsewhere in the old one, so that a patch need not carry them."""

from functools import cached_property
from typing import NamedTuple

KEY = 32  # the bytes by which a place is looked up, and so the shortest move
MOST_KEYS = 1 << 17
WORTH_A_SEARCH = 128  # new bytes in a row


class Move(NamedTuple):
    start: int  # in the new image
    source: int  # in the old one
    length: int


class Moves:
    """Only every `stride`th place of the old image is looked up, so a short move in a large image may be missed."""

    def __init__(self, old: memoryview, new: memoryview) -> None:
        self.old = old
        self.new = new
        self.stride = max(KEY, 1 << (len(old) // MOST_KEYS).bit_length())
        self.shift: int | None = None  # of the last move, which tends to go on after a small change

    @cached_property
    def places(self) -> dict[bytes, int]:
        starts = range(0, len(self.old) - KEY + 1, self.stride)
        return {self.old[at : at + KEY].tobytes(): at for at in reversed(starts)}

    def first(self, start: int, end: int) -> Move | None:
        """The first move that begins in this part of the new image. It may go on past the part's end."""
        at = start
        while at < end and (self.shift is not None or end - start >= WORTH_A_SEARCH):
            key = self.new[at : at + KEY].tobytes()
            if len(key) < KEY:
                break
            likely = max(0, at + (self.shift or 0))
            source = likely if self.old[likely : likely + KEY] == key else self.places.get(key)
            if source is not None:
                self.shift = source - at
                before = _common(self.new[start:at][::-1], self.old[:source][::-1])
                return Move(at - before, source - before, before + _common(self.new[at:], self.old[source:]))
            # Deep in data that is really new, take longer steps. An odd one still meets a key of any long move.
            at += 1 if at - start < 16 * self.stride else 17
        return None


def _common(a: memoryview, b: memoryview) -> int:
    """How many first bytes they share."""
    done, step, most = 0, KEY, min(len(a), len(b))
    while done < most:
        stop = min(done + step, most)
        if difference := int.from_bytes(a[done:stop].tobytes()) ^ int.from_bytes(b[done:stop].tobytes()):
            return stop - (difference.bit_length() + 7) // 8
        done, step = stop, min(2 * step, 1 << 16)
    return most
