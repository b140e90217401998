"""Kinds of image, and the maps between their file offsets and console addresses."""

from typing import Any

from retropack.core.buffers import as_view
from retropack.core.errors import DataError, OptionError
from retropack.core.numbers import whole

KINDS = ("gba", "lorom", "hirom", "plain")
GBA_BASE = 0x08000000
GBA_SIZE = 32 << 20
SNES_SIZE = 4 << 20
SNES_HEADERS = {"lorom": 0x7FC0, "hirom": 0xFFC0}
COPIER_HEADER = 512


class Image:
    """Offsets are always those of the file. `start` is where the cartridge begins in it, after a copier header."""

    def __init__(self, data: Any, kind: str | None = None) -> None:
        self.data = as_view(data)
        start = COPIER_HEADER if len(self.data) % 1024 == COPIER_HEADER else 0
        if kind is not None and kind not in KINDS:
            raise OptionError(f"the kind of image must be one of {', '.join(KINDS)}, not {kind!r}")
        self.kind = kind or _recognise(self.data, start)
        self.snes = self.kind in SNES_HEADERS
        self.start = start if self.snes else 0
        # The cartridge's own header, with the SNES's vectors.
        first = self.start + SNES_HEADERS[self.kind] - 16 if self.snes else 0
        self.header = range(first, first + (80 if self.snes else 0xC0 if self.kind == "gba" else 0))
        if self.header.stop > len(self.data):
            raise DataError(f"the file ends at 0x{len(self.data):X}, before the end of a {self.kind} header")

    @property
    def title(self) -> str:
        first, length = (self.header.start + 16, 21) if self.snes else (0xA0, 12 if self.kind == "gba" else 0)
        return bytes(self.data[first : first + length]).decode("ascii", "replace").strip("\0 ")

    def address(self, offset: int) -> int | None:
        """Where the console sees an offset; None if it does not."""
        offset -= self.start
        if self.kind == "gba" and offset < GBA_SIZE:
            return GBA_BASE + offset
        if self.snes and 0 <= offset < SNES_SIZE:
            return 0xC00000 + offset if self.kind == "hirom" else 0x808000 + (offset >> 15 << 16) + (offset & 0x7FFF)
        return None

    def mapped(self, address: int) -> int | None:
        """The offset that an address maps to, whether or not the file is that long; None outside the cartridge."""
        bank, low = divmod(address, 0x10000)
        if self.kind == "gba":
            return address % GBA_SIZE if GBA_BASE <= address < GBA_BASE + 3 * GBA_SIZE else None
        if not self.snes or not 0 <= bank <= 0xFF or bank in (0x7E, 0x7F):
            return None
        if self.kind == "hirom":
            return self.start + address % SNES_SIZE if bank & 0x40 or low >= 0x8000 else None
        return self.start + (bank & 0x7F) * 0x8000 + low - 0x8000 if low >= 0x8000 else None

    def offset(self, address: int) -> int:
        if self.kind == "plain":
            raise OptionError(
                "the file has no GBA or SNES header, so no addresses; give an offset or the kind of image"
            )
        whole("address", address)
        offset = self.mapped(address)
        if offset is None or offset >= len(self.data):
            where = "outside the cartridge" if offset is None else "past the end of the file"
            advice = "; a place in the file is an offset" if address < len(self.data) else ""
            raise DataError(f"address {self.show(address)} is {where} of this {self.kind} image{advice}")
        return offset

    def show(self, address: int) -> str:
        return f"${address >> 16:02X}:{address & 0xFFFF:04X}" if self.snes else f"0x{address:08X}"

    def mend_checksum(self, rom: bytearray) -> None:
        """Store the SNES checksum of `rom`, an edited copy of this image. No checksum covers a GBA's assets."""
        if self.snes:
            at = self.header.start + 16 + 0x1C
            rom[at : at + 4] = b"\xff\xff\0\0"
            total = _mirrored_sum(memoryview(rom)[self.start :])[0] & 0xFFFF
            rom[at : at + 4] = (total << 16 | total ^ 0xFFFF).to_bytes(4, "little")


def _mirrored_sum(data: memoryview) -> tuple[int, int]:
    """The sum and the size of the data, with the part beyond a power of two repeated to fill that size again."""
    size = 1 << len(data).bit_length() - 1
    if size == len(data):
        return sum(data), size
    rest, rest_size = _mirrored_sum(data[size:])
    return sum(data[:size]) + rest * (size // rest_size), 2 * size


def _recognise(data: memoryview, start: int) -> str:
    branches = len(data) >= 0xC0 and data[3] == 0xEA
    if len(data) >= 0xC0 and data[0xB2] == 0x96 and (branches or (sum(data[0xA0:0xBE]) + 0x19) & 0xFF == 0):
        return "gba"
    score, kind = max(
        (_snes_score(data[start + at : start + at + 32], kind), kind) for kind, at in SNES_HEADERS.items()
    )
    return kind if score else "plain"


def _snes_score(header: memoryview, kind: str) -> int:
    if len(header) < 32 or header[0x15] & 0xE1 != (0x21 if kind == "hirom" else 0x20):
        return 0
    complements = header[0x1C] ^ header[0x1E] == header[0x1D] ^ header[0x1F] == 0xFF
    # Hacks and homebrew often have no checksum, so a title followed by a sensible size counts as well.
    titled = all(32 <= byte < 127 for byte in header[:21]) and 5 <= header[0x17] <= 13
    return 2 * complements + titled
