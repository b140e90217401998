"""Finds the palettes, maps and tiles that are stored unpacked, which a hack may have moved or written over."""

from collections.abc import Sequence

from retropack.codecs import RAW
from retropack.core.ranges import Ranges
from retropack.games.dkc3 import catalogue, loader
from retropack.games.dkc3.catalogue import Plain
from retropack.platforms.image import Image
from retropack.records.hits import Hit, extent


def places(rom: memoryview, asset: Plain) -> list[int]:
    """Where its pointer leads now, if it has one that still leads anywhere, and then where Rare put it."""
    if asset.pointer is None:
        return [asset.offset]
    if _is_palette(asset):
        return [loader.palette_at(rom, asset.pointer), asset.offset]
    sent = loader.unpacked_data(rom, asset.pointer)
    return [sent.start, asset.offset] if sent and rom[asset.pointer] else [asset.offset]


def find(image: Image, streams: Sequence[Hit]) -> dict[str, Hit]:
    """The assets by the catalogue's names. None overlaps another, but two names may have come to share one.

    Any bytes would pass for a map or for tiles, so those count only if a scene that uses them still has a palette.
    """
    palettes = [asset for asset in catalogue.plain() if _is_palette(asset)]
    found = _placed(image, palettes, streams)
    if 2 * len(found) < len(palettes):  # noise, of which a short stretch may pass for colours
        return {}
    coloured = [scene for scene in catalogue.scenes() if any(part.asset in found for part in scene.palettes)]
    used = {scene.map for scene in coloured} | {part.asset for scene in coloured for part in scene.tiles}
    others = [asset for asset in catalogue.plain() if asset.name in used]
    return found | _placed(image, others, [*streams, *found.values()])


def _placed(image: Image, assets: Sequence[Plain], taken: Sequence[Hit]) -> dict[str, Hit]:
    """Each asset where its pointer leads. Those that have not moved have the first claim to their bytes."""
    in_use = Ranges(map(extent, taken))
    found: dict[str, Hit] = {}
    for asset in sorted(assets, key=lambda asset: places(image.rom, asset)[0] != asset.offset):
        start = image.start + places(image.rom, asset)[0]
        stop = start + asset.size
        met = [hit for hit in found.values() if hit.offset < stop and start < hit.offset + hit.size]
        if met and met[0].offset == start:
            found[asset.name] = met[0]
        elif not met and not in_use.overlap(start, stop) and _plausible(asset, image.data[start:stop]):
            found[asset.name] = Hit(start, RAW, asset.size, asset.size, name=asset.name)
    return found


def _is_palette(asset: Plain) -> bool:
    return asset.content.endswith("palette")


def _plausible(asset: Plain, data: memoryview) -> bool:
    """Colours seldom have bit 15 set. Noise has it in half of its words, and a wiped palette in all."""
    marked = sum(byte >> 7 for byte in data[1::2]) if asset.content == "palette" else 0
    return len(data) == asset.size and 4 * marked <= asset.size // 2
