"""A ROM as the source of a folder."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from retropack.codecs import RAW, reader_of
from retropack.codecs.api import read_with
from retropack.codecs.options import Options
from retropack.core.errors import DataError, Error
from retropack.core.files import read_file
from retropack.games import game_of
from retropack.platforms.image import Image
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Hit, Replacement
from retropack.records.source import Built, Faults, SourceStream, Target
from retropack.rom.editor import Edit, Editor
from retropack.rom.outputs import rom_outputs
from retropack.rom.scanning import find


def open_rom(path: Path, kind: str | None) -> "RomSource":
    image = Image(read_file(path), kind)
    if image.container is None:
        return RomSource(path, image)
    from retropack.project.file_source import FileSource  # which builds on this module

    return FileSource(path, image)


def with_warnings(changes: dict[str, Replacement], warnings: tuple[str, ...]) -> dict[str, Replacement]:
    """Warnings about the whole image go with the last change."""
    for name in list(changes)[-1:]:
        changes[name] = changes[name]._replace(warnings=changes[name].warnings + warnings)
    return changes


class RomSource:
    def __init__(self, path: Path, image: Image) -> None:
        self.path = path
        self.image = image
        self.game = game_of(self.image)
        self.kind = self.image.kind
        self.sha256 = hashlib.sha256(self.image.file).hexdigest()
        self.warnings: list[str] = []

    def inputs(self) -> list[Path]:
        return [self.path]

    def discover(self) -> Contents:
        from retropack.rom.survey import survey

        contents, _, warnings = survey(self.game, find(self.game))
        self.warnings += warnings
        return contents

    def raw(self, asset: Asset) -> bytes:
        return read_with(self.image.data, asset.format, _offset(asset), self._reading(asset)).data

    def streams_of(self, asset: Asset) -> list[SourceStream]:
        data, offset = self.image.data, _offset(asset)
        format = asset.format or reader_of(None, data, offset).name
        return [] if format == RAW else [SourceStream(asset.place, data, format, offset, self._reading(asset))]

    def colours_at(self, place: int, size: int) -> bytes:
        return self.image.colours_at(place, size)

    def build(self, assets: Iterable[Asset], changed: Mapping[Asset, bytes], target: Target, faults: Faults) -> Built:
        rom, changes = self.edited(assets, changed, target, faults)
        return Built(rom_outputs(self.image, rom, target.output, target.patch), changes)

    def edited(
        self, assets: Iterable[Asset], changed: Mapping[Asset, bytes], target: Target, faults: Faults
    ) -> tuple[bytes, dict[str, Replacement]]:
        editor = Editor(self.game, target.relocate, target.free, self._hits(assets))
        known = {hit.offset: hit for hit in self.game.streams()} if changed else {}
        changes = {}
        for asset, raw in changed.items():
            offset = _offset(asset)
            hit = known.get(offset)
            # Where the game's tables hold a stream's format, the build may choose another.
            format = None if hit and asset.format in (None, hit.format) else asset.format
            options = {**asset.format_options, **self._reading(asset)}
            try:
                edit = Edit(offset, None if format else hit, raw, format, asset.goal or "smallest", options)
                changes[asset.name] = editor.replace(edit)
            except Error as error:
                faults.add(asset.file, error)
        faults.check()
        rom, warnings = editor.finish()
        return rom, with_warnings({name: editor.settled(change) for name, change in changes.items()}, warnings)

    def _reading(self, asset: Asset) -> Options:
        """The options that read an asset. Where nothing else says how long it is, it takes the rest of the image."""
        if not asset.options and asset.size is None and asset.format is None:
            return {}
        codec = reader_of(asset.format, self.image.data, _offset(asset))
        codec.refuse_unknown(asset.format_options, "read", "write")
        return dict.fromkeys(codec.extent(0, 0)) | codec.only("read", asset.format_options)

    def _hits(self, assets: Iterable[Asset]) -> Iterator[Hit]:
        for asset in assets:
            if asset.offset is not None and (
                hit := self.image.hit_at(asset.offset, asset.format, self._reading(asset))
            ):
                yield hit


def _offset(asset: Asset) -> int:
    if asset.offset is None:
        raise DataError("an asset of a ROM needs an offset")
    return asset.offset
