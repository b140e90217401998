"""A ROM as the source of a folder."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from retropack.assets.outputs import rom_outputs
from retropack.assets.replacing import Editor
from retropack.assets.scanning import find
from retropack.codecs.api import decompress
from retropack.core.errors import DataError, Error
from retropack.core.files import read_file
from retropack.games.dkc3 import catalogue, loader
from retropack.graphics.guess import gba_layout
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.tiles import tile_bytes
from retropack.project.manifest import Asset
from retropack.project.source import Built, Faults, Target
from retropack.rom.hits import Hit
from retropack.rom.image import Image


class RomSource:
    def __init__(self, path: Path, kind: str | None) -> None:
        self.path = path
        self.image = Image(read_file(path), kind)
        self.kind = self.image.kind
        self.sha256 = hashlib.sha256(self.image.data).hexdigest()
        self.warnings: list[str] = []

    def discover(self) -> Iterator[Asset]:
        hits = find(self.image)
        names: dict[str, Hit] = {}
        for hit in hits:
            name = hit.name or f"{hit.offset:06X}"
            names[f"{name}_{hit.offset:06X}" if name in names else name] = hit
        for name, hit in names.items():
            asset = Asset(name, hit.offset, hit.format)
            known = catalogue.by_name().get((hit.name or "").lower())
            if known and known.content == "tiles":
                asset = asset._replace(layout="snes4", width=32)
            elif known and known.content == "tilemap":
                tiles = catalogue.tiles_for(known, names)
                if tiles:  # a layer's tiles are counted from a multiple of 0x1000 words
                    asset = asset._replace(width=32, tiles=tiles.name, tiles_start=2 * (tiles.vram[0] & 0xFFF) or None)
            elif hit.format not in loader.FORMATS and (layout := gba_layout(self.raw(asset))):
                asset = asset._replace(layout=layout, width=min(16, hit.size // tile_bytes(LAYOUTS[layout])))
            yield asset

    def raw(self, asset: Asset) -> bytes:
        if asset.offset is None:
            raise DataError("an asset of a ROM needs an offset")
        return decompress(self.image.data, asset.format, asset.offset)

    def palette_at(self, offset: int) -> bytes:
        if offset + 2 > len(self.image.data):
            raise DataError(f"the palette's offset 0x{offset:X} is past the end of the ROM")
        return bytes(self.image.data[offset : offset + min(512, (len(self.image.data) - offset) & ~1)])

    def build(self, changed: Mapping[Asset, bytes], target: Target, faults: Faults) -> Built:
        editor = Editor(self.image, target.relocate, target.free)
        known = {hit.offset: hit for hit in loader.usa_hits(self.image)} if changed else {}
        changes = {}
        for asset, raw in changed.items():
            assert asset.offset is not None
            hit = known.get(asset.offset)
            try:
                changes[asset.name] = editor.replace(
                    asset.offset, None if hit else asset.format, memoryview(raw), hit, "smallest", {}
                )
            except Error as error:
                faults.add(asset.file, error)
        faults.check()
        return Built(rom_outputs(self.image.data, editor.finish(), target.output, target.patch), changes)
