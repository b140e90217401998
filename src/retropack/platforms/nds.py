"""The Nintendo DS. Its cartridge is not mapped into memory: it holds files. See docs/ds.md."""

from collections.abc import Iterable

from retropack.containers import ds_header
from retropack.containers.container import Container
from retropack.platforms.platform import Platform


class Nds(Platform):
    name = "nds"
    formats = ("lz10", "lz11", "gba-rle", "gba-huffman", "yaz0")
    layouts = ("gba4", "gba8")
    screen = (256, 192)
    bitmaps = ("gba8", "bgr555")
    header = range(ds_header.SIZE)
    title = range(12)
    alignment = 4

    def score(self, rom: memoryview) -> int:
        """Above 10, since homebrew may carry a GBA header too, to start from that console's slot."""
        return 12 if ds_header.is_header(rom) else 0

    def container(self, rom: memoryview) -> Container:
        from retropack.containers.ds_cartridge import Cartridge

        return Cartridge(rom)

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        return ds_header.mend(old, rom)


NDS = Nds()
