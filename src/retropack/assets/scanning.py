"""Finds the streams in an image, with whatever is known of its kind and its game."""

import difflib
from collections.abc import Iterable
from typing import Any

from retropack.codecs import CODECS, named
from retropack.core.errors import DataError, OptionError
from retropack.core.numbers import whole
from retropack.games.dkc3 import catalogue, loader
from retropack.rom.hits import Hit, nintendo_hits, tilemap_hits, without_nested
from retropack.rom.image import Image

NINTENDO = frozenset(codec.name for codec in CODECS.values() if codec.prefixes)
RARE = frozenset(loader.FORMATS)


def scan(
    rom: Any,
    *,
    formats: Iterable[str] | None = None,
    min_size: int = 0,
    max_size: int | None = None,
    all: bool = False,
    image: str | None = None,
) -> list[Hit]:
    """The convincing streams in an image, in order; with `all`, the doubtful ones too. Sizes are raw sizes.

    `image` is "gba", "lorom", "hirom" or "plain", for a file whose header does not say.
    """
    whole("least size", min_size)
    whole("greatest size", max_size or 0)
    wanted = {named(name).name for name in ([formats] if isinstance(formats, str) else formats or ())}
    if unknown := wanted - NINTENDO - RARE:
        raise OptionError(f"{min(unknown)} has nothing to be found by; scan finds {', '.join(sorted(NINTENDO | RARE))}")
    return [
        hit
        for hit in find(Image(rom, image), all, wanted)
        if (not wanted or hit.format in wanted) and min_size <= hit.size and (max_size is None or hit.size <= max_size)
    ]


def find(image: Image, doubtful: bool = False, formats: Iterable[str] = ()) -> list[Hit]:
    """Formats foreign to the console are looked for only if they are among `formats`."""
    hits = []
    if not image.snes or NINTENDO.intersection(formats):
        hits += nintendo_hits(image, doubtful)
    if image.kind != "gba" or RARE.intersection(formats):
        known = loader.usa_hits(image)
        places = {hit.offset for hit in known}
        others = [hit for hit in tilemap_hits(image, doubtful) if hit.offset not in places]
        # In the USA game, a catalogued map that no entry names is one left behind by a move.
        hits += known + others if known else loader.named_by_crc(image, others)
    return [hit for hit in without_nested(hits) if hit.convincing or doubtful]


def locate(image: Image, offset: int | None, address: int | None, asset: str | None) -> tuple[int, Hit | None]:
    """The offset that one of the three gives, and the DKC3 asset there, if any."""
    if [offset, address, asset].count(None) != 2:
        raise OptionError("say where the stream is with one of an offset, an address and an asset's name")
    if asset is not None:
        if not isinstance(asset, str) or asset.lower() not in catalogue.by_name():
            close = difflib.get_close_matches(str(asset).lower(), catalogue.by_name())
            advice = f"did you mean {' or '.join(close)}?" if close else "`retropack scan` lists the names"
            raise OptionError(f"no Donkey Kong Country 3 asset is called {asset!r}; {advice}")
        hit = next((hit for hit in find(image) if (hit.name or "").lower() == asset.lower()), None)
        if hit is None:
            raise DataError(f"{asset} is not in this image; only the USA release's addresses are known")
        return hit.offset, hit
    offset = image.offset(address) if address is not None else offset
    assert offset is not None
    return offset, next((hit for hit in loader.usa_hits(image) if hit.offset == offset), None)
