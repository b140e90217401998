"""Works out how each asset must be packed to give the game's own bytes, and records that in the manifest."""

from collections.abc import Sequence

from retropack.codecs import named
from retropack.codecs.api import pack, read_with
from retropack.codecs.matching import matching_with
from retropack.codecs.options import Value
from retropack.core.errors import Error
from retropack.project import manifest
from retropack.records.assets import Asset
from retropack.records.source import Faults, Source, SourceStream

KEYS = ("goal", "options", "repack")
MOST_NAMED = 5


def recorded(text: bytes, assets: Sequence[Asset], game: Source, faults: Faults) -> tuple[bytes, list[str]]:
    """The manifest `text` with the keys that reproduce each stream, and warnings. `assets` are its own, as loaded."""
    known: dict[str, dict[str, Value] | None] = {}  # many assets may lie in one stream
    new, unmatched = [], []
    for asset, written in zip(assets, manifest.parse(text).assets, strict=True):
        try:
            streams = game.streams_of(asset)
            known |= {each.place: _options_for(each) for each in streams if each.place not in known}
        except Error as error:
            faults.add(asset.name, error)
            continue
        found = [known[each.place] for each in streams]
        if not streams:
            new.append(written)
        elif found[0] is None or any(each != found[0] for each in found):
            unmatched.append(asset.name)
            new.append(written._replace(repack=False))
        else:
            reading = named(streams[0].format).only("read", dict(written.options))
            options = {key: value for key, value in found[0].items() if key not in streams[0].reading} | reading
            new.append(written._replace(goal="original", options=tuple(options.items()), repack=True))
    faults.check()
    return manifest.with_keys(text, new, KEYS), [_warning(unmatched)] if unmatched else []


def _options_for(stream: SourceStream) -> dict[str, Value] | None:
    options = matching_with(stream.data, stream.format, stream.offset, stream.reading)
    if options is not None and stream.is_file:  # bytes after the stream would be lost
        raw = read_with(stream.data, stream.format, stream.offset, stream.reading).data
        if stream.offset + len(pack(raw, stream.format, "original", options)[0]) != len(stream.data):
            return None
    return options


def _warning(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    return (
        f"no options give the game's own bytes for {listed}; "
        "an asset with `repack = false` keeps those bytes until it is edited"
    )
