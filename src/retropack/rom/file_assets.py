"""The files of an image as assets. An asset is a whole file, or the part of one from its `start` on."""

from collections.abc import Callable

from retropack.codecs import RAW
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError
from retropack.records.assets import Asset, Contents
from retropack.rom.files import File, Tree


def contents_of(tree: Tree, name_for: Callable[[str], str] = str) -> Contents:
    """The assets and scenes in all the files. `name_for` turns a file's path into the name of its asset."""
    files: dict[Asset, Bytes] = {}
    for file, packing, is_archive in tree.walk():
        if not is_archive:
            # A table may say that a damaged file is packed, and then the asset must say that it is not.
            plain = packing.format == RAW and file.member.formats[:1] in ((), (RAW,))
            files[Asset(name_for(file.path), path=file.path, format=None if plain else packing.format)] = packing.raw
    return tree.root.contents(files)


def bytes_of(asset: Asset, file: File) -> bytes:
    content = file.read_as(asset.format).raw
    part = part_of(asset, file, content)
    return bytes(content[part.start : part.stop])


def part_of(asset: Asset, file: File, content: Bytes) -> range:
    """Where an asset lies in the unpacked `content` of its file."""
    start = asset.start or 0
    part = file.container.part_at(content, start) if asset.size is None else range(start, start + asset.size)
    if max(part.start, part.stop) > len(content):
        raise DataError(f"its start and size reach past the {len(content):,} bytes of {asset.path}")
    return part
