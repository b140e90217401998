"""The DOS game's whole tracks. The layout is VorticonCmdr's, emdzej's and hivvu's finding."""

import re
from collections.abc import Iterator, Mapping

from retropack.records.assets import Asset, Blocks, Part, Scene

FILES = re.compile(r"(ROUND\d)(?:(\d)\.MAP|BR\.CT)")  # a track's map, and a round's blocks; neither is packed
TRACK = 32  # blocks each way
BLOCK = 6  # tiles each way
TILE_BYTES = 256
# Two tracks of round 3 copy three colours over colours 251 to 253. These are where they come from.
RECOLOURED = {"round3/track1": 235, "round3/track2": 219}


def assets(contents: Mapping[str, bytes]) -> Iterator[Asset]:
    for file, data in sorted(contents.items()):
        if (match := FILES.fullmatch(file)) and data:
            yield Asset(f"{match[1].lower()}/{f'track{match[2]}' if match[2] else 'blocks'}", source=file)


def scenes(known: Mapping[str, Asset]) -> Iterator[Scene]:
    """The second half of a map numbers the cells along the course, and is not drawn."""
    for name in known:
        folder, _, last = name.partition("/")
        sheet = known.get(f"{folder}/tiles")
        if not last.startswith("track") or sheet is None or f"{folder}/blocks" not in known:
            continue
        palettes = [Part(sheet.palette)] if isinstance(sheet.palette, str) else []
        if palettes and name in RECOLOURED:
            palettes.append(palettes[0]._replace(first=251, start=RECOLOURED[name], count=3))
        yield Scene(
            name,
            name,
            sheet.layout,
            TRACK,
            (Part(sheet.name, count=(sheet.size or 0) // TILE_BYTES),),
            tuple(palettes),
            sheet.tile,
            entries="word",
            cells=TRACK * TRACK,
            colour_0="own",
            blocks=Blocks(f"{folder}/blocks", BLOCK, BLOCK, bits=6),
        )
