"""A file together with its platform."""

from collections.abc import Iterable
from functools import cached_property
from typing import SupportsIndex

from retropack.codecs import CODECS
from retropack.codecs.api import read_with
from retropack.codecs.codec import TIDY
from retropack.codecs.options import Options
from retropack.containers.container import Container
from retropack.containers.nitro import is_archive
from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import DataError, Error, OptionError
from retropack.core.numbers import whole
from retropack.core.pointers import Pointers
from retropack.platforms import PLATFORMS
from retropack.platforms.platform import PLAIN, Platform
from retropack.records.hits import Hit


class Image:
    """Offsets are those of `data`: the file, in the console's byte order. `rom` is the cartridge within it.

    The cartridge begins at `start`, which is after any copier header.
    """

    def __init__(self, file: Buffer, kind: str | None = None) -> None:
        self.file = as_view(file)
        if kind is not None and (not isinstance(kind, str) or kind not in PLATFORMS):
            raise OptionError(f"the kind of image must be one of {', '.join(PLATFORMS)}, not {kind!r}")
        self.platform = _recognise(self.file) if kind is None else PLATFORMS[kind]
        self.kind = self.platform.name
        self.data = self.platform.straightened(self.file)
        self.start = self.platform.copier_header(len(self.data))
        self.rom = self.data[self.start :]
        if self.platform.header.stop > len(self.rom):
            raise DataError(f"the file ends at 0x{len(self.data):X}, before the end of a {self.kind} header")

    @property
    def title(self) -> str:
        title = self.platform.title
        return bytes(self.rom[title.start : title.stop]).decode("ascii", "replace").strip("\0 ")

    @cached_property
    def container(self) -> Container | None:
        return self.platform.container(self.rom)

    @cached_property
    def pointers(self) -> Pointers:
        return self.platform.pointers(self.rom).shifted(self.start)

    def address(self, offset: int) -> int | None:
        return self.platform.address(offset - self.start)

    def mapped(self, address: int) -> int | None:
        """The offset that an address maps to, whether or not the file is that long; None outside the cartridge."""
        offset = self.platform.offset(address)
        return None if offset is None else self.start + offset

    def offset(self, address: SupportsIndex) -> int:
        if self.platform is PLAIN:
            raise OptionError("the file has no console's header, so no addresses; give an offset or the kind of image")
        address = whole("address", address)
        offset = self.mapped(address)
        if offset is None or offset >= len(self.data):
            where = "outside the cartridge" if offset is None else "past the end of the file"
            advice = "; a place in the file is an offset" if address < len(self.data) else ""
            raise DataError(f"address {self.platform.show(address)} is {where} of this {self.kind} image{advice}")
        return offset

    def colours_at(self, place: int, size: int) -> bytes:
        """Up to 256 colours of `size` bytes each. `place` is an offset or, if it is too large for one, an address.

        If a stream starts there, the colours are what it unpacks to.
        """
        offset = place if place < len(self.data) else self.mapped(place)
        if offset is None or offset + size > len(self.data):
            raise DataError(f"the palette's offset 0x{place:X} is past the end of the ROM")
        if self._is_packed(offset) and (hit := self.hit_at(offset, None)):
            return self.raw(hit)[: size * 256]
        return bytes(self.data[offset : offset + size * min(256, (len(self.data) - offset) // size)])

    def _is_packed(self, offset: int) -> bool:
        """Only a format with a signature can be told from colours surely enough."""
        named = (CODECS[name] for name in self.platform.formats)
        probes = (codec.probe for codec in named if codec.probe and codec.is_named_at(self.data, offset))
        return any(probe.judge(self.data, offset) >= TIDY for probe in probes)

    def calls(self, site: int, format: str) -> bool:
        return self.platform.calls(self.rom, site - self.start, format)

    def in_file(self, parts: Iterable[range]) -> list[range]:
        """Ranges of the cartridge, as ranges of `data`."""
        return [range(self.start + part.start, self.start + part.stop) for part in parts if part]

    def hit_at(self, offset: int, format: str | None, options: Options | None = None) -> Hit | None:
        """The stream at an offset, if it unpacks."""
        try:
            stream = read_with(self.data, format, offset, options or {})
        except Error:
            return None
        sizes = stream.packed_size, len(stream.data)
        return Hit(offset, stream.format, *sizes, address=self.address(offset), options=options or None)

    def raw(self, hit: Hit) -> bytes:
        return read_with(self.data, hit.format, hit.offset, hit.options or {}).data


def _recognise(file: memoryview) -> Platform:
    if is_archive(file):  # its members may spell a console's header by chance
        return PLAIN
    best, most = PLAIN, 0
    for platform in PLATFORMS.values():
        data = platform.straightened(file)
        score = platform.score(data[platform.copier_header(len(data)) :])
        if score > most:
            best, most = platform, score
    return best
