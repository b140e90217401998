"""Finds the streams in an image, with whatever is known of its console and its game."""

from collections.abc import Iterable, Sequence
from typing import SupportsIndex

from retropack.codecs import CODECS, RAW, named
from retropack.codecs.codec import Codec
from retropack.core.buffers import Buffer
from retropack.core.errors import OptionError
from retropack.core.numbers import whole
from retropack.core.ranges import Ranges
from retropack.games import GAMES, game_of
from retropack.games.game import Game
from retropack.platforms.image import Image
from retropack.records.hits import Hit, extent
from retropack.rom.evidence import search
from retropack.rom.files import Tree


def scan(
    rom: Buffer,
    *,
    formats: Iterable[str] | None = None,
    min_size: SupportsIndex = 0,
    max_size: SupportsIndex | None = None,
    all: bool = False,
    image: str | None = None,
) -> list[Hit]:
    """The convincing streams in an image, in order; with `all`, the doubtful ones too. Sizes are raw sizes.

    In an image that holds files, each file is listed too, with its path. `image` names the kind of image, such as
    "gba" or "lorom", for a file whose header does not say; a "plain" one is taken to hold no files.
    """
    return scanned(Image(rom, image), formats, min_size, max_size, all, image != "plain")[0]


def scanned(
    image: Image,
    formats: Iterable[str] | None,
    min_size: SupportsIndex,
    max_size: SupportsIndex | None,
    doubtful: bool,
    with_files: bool,
) -> tuple[list[Hit], list[str]]:
    """What `scan` finds, and warnings."""
    least = whole("least size", min_size)
    most = None if max_size is None else whole("greatest size", max_size)
    asked = [named(name) for name in ([formats] if isinstance(formats, str) else formats or ())]
    findable = [name for name, codec in CODECS.items() if codec.probe]
    findable += [name for game in GAMES.values() for name in game.formats if name not in findable]
    tree = Tree(image) if with_files and image.container else None
    for codec in asked:
        if not tree and not codec.probe and codec.name not in findable:
            raise OptionError(f"{codec.name} has nothing to be found by; scan finds {', '.join(findable)}")
    hits = find(game_of(image), doubtful, asked, tree.root.formats if tree else None)
    wanted = [
        hit
        for hit in (_with_files(tree, hits) if tree else hits)
        if least <= hit.size and (most is None or hit.size <= most)
        if not asked or any(hit.format == codec.name for codec in asked)
    ]
    return wanted, tree.warnings if tree else []


def _with_files(tree: Tree, streams: list[Hit]) -> list[Hit]:
    """The files, and those of the streams that lie within plain ones, as they do in a game's own kind of archive."""
    hits, plain = [], []
    for file, packing, is_archive in tree.walk():
        if file.path or packing.format != RAW:
            hits.append(file.hit(packing))
        if packing.format == RAW and not (is_archive or file.in_packed):
            plain.append(extent(file.hit(packing)))
    within = Ranges(plain)
    hits += [hit for hit in streams if within.overlap(hit.offset, hit.offset + 1)]
    return sorted(hits, key=lambda hit: hit.offset)


def find(
    game: Game, doubtful: bool = False, asked: Sequence[Codec] = (), formats: Sequence[str] | None = None
) -> list[Hit]:
    """The game's own streams, and those that a search adds.

    The search is for the usual `formats`, which are by default the console's. Any other must be `asked` for.
    """
    known = game.streams()
    usual = [] if game.complete and not doubtful else _usual(formats or game.image.platform.formats)
    codecs = [codec for codec in dict.fromkeys([*usual, *asked]) if codec.probe]
    hits = list(known)
    for hit in search(game.image, codecs, known, doubtful):
        if game.complete and (hit.format in game.formats or named(hit.format) not in asked):
            hit = hit._replace(convincing=False)
        elif name := next(filter(None, (each.name_by_content(game.image, hit) for each in GAMES.values())), None):
            hit = hit._replace(name=name, unmodified=True, convincing=True)
        hits.append(hit)
    return sorted((hit for hit in hits if hit.convincing or doubtful), key=lambda hit: hit.offset)


def _usual(formats: Sequence[str]) -> list[Codec]:
    return [codec for codec in CODECS.values() if codec.probe and (codec.probe.everywhere or codec.name in formats)]
