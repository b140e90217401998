"""Finds the stream that the user means, by its offset, its address, its name or its path."""

import difflib
from contextlib import suppress
from typing import SupportsIndex

from retropack.codecs import CODECS, RAW
from retropack.codecs.options import flags_for
from retropack.core.errors import DataError, Error, OptionError
from retropack.core.numbers import whole
from retropack.games import GAMES
from retropack.games.game import Game
from retropack.platforms.image import Image
from retropack.records.hits import Hit
from retropack.rom.files import File, Tree
from retropack.rom.scanning import find


def locate(
    game: Game, offset: SupportsIndex | None, address: SupportsIndex | None, asset: str | None
) -> tuple[int, Hit | None]:
    """The offset that one of the three gives, and the stream that the game is known to have there, if any."""
    if sum(place is not None for place in (offset, address, asset)) != 1:
        raise OptionError("say where the stream is with one of an offset, an address and an asset's name, or a path")
    if asset is not None:
        hit = _named(game, asset)
        return hit.offset, hit
    at = whole("offset", offset) if address is None else game.image.offset(address)
    return at, next((hit for hit in game.streams() if hit.offset == at), None)


def scanned_at(game: Game, offset: int) -> Hit | None:
    """The stream that `scan` lists at an offset, on a console whose usual formats have no header to name them.

    The first byte of such a stream may well be the type byte of another console's format.
    """
    image = game.image
    if offset >= len(image.data) or any(CODECS[name].magic for name in image.platform.formats):
        return None
    if any(each.probe and each.probe.everywhere and each.is_named_at(image.data, offset) for each in CODECS.values()):
        return None
    hits = [hit for hit in find(game) if hit.offset == offset]
    if len(hits) > 1:
        ways = " or ".join(" ".join(["-f", hit.format, *flags_for(hit.options or {})]) for hit in hits)
        raise Error(f"the stream at 0x{offset:X} can be read in several ways; try {ways}, and look at the result")
    return hits[0] if hits else None


def locate_file(image: Image, path: str, address: SupportsIndex | None, asset: str | None) -> File:
    if address is not None or asset is not None:
        raise OptionError("a path goes with an offset within its file, but not with an address or an asset's name")
    return Tree(image).find(path)


def packed_file_at(image: Image, offset: int, format: str | None) -> File | None:
    """The file that is the stream at an offset, if there is one. Its size stands in a table, which must follow it."""
    with suppress(DataError):  # with damaged tables, a stream can still be replaced where it lies
        file = Tree(image).holding(offset) if image.container else None
        if file and file.path and file.packing.format != RAW and format in (None, file.packing.format):
            return file if offset - file.offset in (0, file.packing.head) else None
    return None


def _named(game: Game, asset: str) -> Hit:
    name = str(asset).lower()
    owner = next((each for each in GAMES.values() if name in each.names()), None)
    if owner is None:
        close = difflib.get_close_matches(name, game.names() or [n for each in GAMES.values() for n in each.names()])
        advice = f"did you mean {' or '.join(close)}?" if close else "`retropack scan` lists the names"
        raise OptionError(f"no asset of {game.title or 'a known game'} is called {asset!r}; {advice}")
    hit = next((hit for hit in find(game) if (hit.name or "").lower() == name), None)
    if hit is None:
        raise DataError(f"{asset} is not in this image; it belongs to one release of {owner.title}")
    return hit
