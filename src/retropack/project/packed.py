"""Finds the packed bytes that hold an asset, in each kind of source."""

from retropack.codecs import RAW, reader_of
from retropack.core.errors import DataError
from retropack.project.file_source import FileSource
from retropack.project.rom_source import RomSource
from retropack.records.assets import Asset
from retropack.records.source import FolderSource, Stored

Game = RomSource | FolderSource


def streams_of(game: Game, asset: Asset) -> list[Stored]:
    """There are none if the asset is stored unpacked, and several if it spans the files of a series."""
    if not isinstance(game, RomSource):
        return game.streams_of(asset)
    if isinstance(game, FileSource) and asset.path is not None:
        file = game.tree.find(asset.path)
        packing = file.read_as(asset.format)
        stored = Stored(asset.path, file.stored, packing.format, packing.head, {}, is_file=True)
    elif asset.offset is None:
        raise DataError("an asset of a ROM needs an offset")
    else:
        codec = reader_of(asset.format, game.image.data, asset.offset)
        reading = dict.fromkeys(codec.extent(0, 0)) | codec.only("read", asset.format_options)
        stored = Stored(asset.place, game.image.data, asset.format or codec.name, asset.offset, reading)
    return [] if stored.format == RAW else [stored]
