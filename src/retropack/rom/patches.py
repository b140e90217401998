"""Writes BPS (byuu's format) and IPS patches."""

import re
import zlib
from collections.abc import Iterator

from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import LimitError, OptionError
from retropack.platforms.image import Image
from retropack.rom.moves import Moves

BLOCK = 1 << 14
FILL = re.compile(rb"(.)\1{13,}", re.DOTALL)  # from 14 equal bytes, a run is the shorter record anywhere
SOURCE_READ, TARGET_READ, SOURCE_COPY, TARGET_COPY = range(4)  # the actions of BPS
IPS_END = 1 << 24
IPS_EOF = 0x454F46  # the offset that spells EOF


def make_patch(source: Buffer, target: Buffer, format: str = "bps", *, image: str | None = None) -> bytes:
    """A "bps" or "ips" patch from one image to another. Copier headers are left out of both.

    `image` names the kind of image, for a source whose header does not say.
    """
    if format not in ("bps", "ips"):
        raise OptionError(f"a patch is bps or ips, not {format!r}")
    before, after = Image(source, image), as_view(target)
    # Both files are taken to be of the source's kind, even if the edit has spoilt or mended a header.
    old, new = before.file[before.start :], after[before.platform.copier_header(len(after)) :]
    return _bps(old, new) if format == "bps" else _ips(old, new)


def _changes(old: memoryview, new: memoryview, gap: int) -> list[list[int]]:
    """[start, end] of what differs or is appended, joined over up to `gap` equal bytes."""
    common = min(len(old), len(new))
    spans = []
    for at in range(0, common, BLOCK):
        before, after = (data[at : min(at + BLOCK, common)].tobytes() for data in (old, new))
        if before != after:
            difference = (int.from_bytes(before) ^ int.from_bytes(after)).to_bytes(len(after))
            spans += [(at + match.start(), at + match.end()) for match in re.finditer(rb"[^\0]+", difference)]
    joined: list[list[int]] = []
    for start, end in spans + [(common, len(new))] * (len(new) > common):
        if joined and start - joined[-1][1] <= gap:
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return joined


def _pieces(old: memoryview, new: memoryview, gap: int) -> Iterator[tuple[int, int, bool]]:
    """The changes as (start, end, whether it is all one byte)."""
    for start, end in _changes(old, new, gap):
        for match in FILL.finditer(new, start, end):
            if match.start() > start:
                yield start, match.start(), False
            start = match.end()
            yield match.start(), start, True
        if start < end:
            yield start, end, False


def _number(value: int) -> bytearray:
    digits = bytearray()
    while value > 127:
        digits.append(value & 127)
        value = (value >> 7) - 1
    digits.append(128 | value)
    return digits


def _bps(old: memoryview, new: memoryview) -> bytes:
    def action(kind: int, length: int) -> bytearray:
        return _number((length - 1) << 2 | kind) if length else bytearray()

    patch = bytearray(b"BPS1") + _number(len(old)) + _number(len(new)) + _number(0)
    done = cursor = source_cursor = 0
    moves = Moves(old, new)
    for start, end, fill in _pieces(old, new, 2):
        while (start := max(start, done)) < end:
            move = None if fill else moves.first(start, end)
            stop = move.start if move else end
            literal = 1 if fill else stop - start
            patch += action(SOURCE_READ, start - done) + action(TARGET_READ, literal) + new[start : start + literal]
            if fill and end - start > 1:  # copy from the byte just written
                patch += action(TARGET_COPY, end - start - 1) + _number(2 * (start - cursor))
                cursor = end - 1
            if move:
                step = move.source - source_cursor
                patch += action(SOURCE_COPY, move.length) + _number(2 * abs(step) + (step < 0))
                source_cursor = move.source + move.length
            done = stop + (move.length if move else 0)
    patch += action(SOURCE_READ, len(new) - done)
    for data in (old, new, patch):
        patch += zlib.crc32(data).to_bytes(4, "little")
    return bytes(patch)


def _ips(old: memoryview, new: memoryview) -> bytes:
    pieces = list(_pieces(old, new, 4))
    reach = len(new) + 1 if len(new) < len(old) else pieces[-1][1] if pieces else 0
    if reach > IPS_END:
        raise LimitError(f"IPS reaches 16 MiB, and this change ends at 0x{reach:X}; use BPS", reach - IPS_END)
    patch = bytearray(b"PATCH")
    for start, end, fill in pieces:
        while start < end:
            if start == IPS_EOF:
                patch += (start - 1).to_bytes(3) + b"\0\2" + new[start - 1 : start + 1]
                start += 1
                continue
            length = min(end - start, 0xFFFF)
            patch += start.to_bytes(3) + (b"\0\0" if fill else b"") + length.to_bytes(2)
            patch += new[start : start + (1 if fill else length)]
            start += length
    return bytes(patch + b"EOF" + (len(new).to_bytes(3) if len(new) < len(old) else b""))
