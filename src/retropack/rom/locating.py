"""Finds the stream that the user means, by its offset, its address, its name or its path."""

import difflib
from contextlib import suppress
from typing import SupportsIndex

from retropack.codecs import RAW
from retropack.core.errors import DataError, OptionError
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
