"""What an image holds: the assets and scenes that its game is known to have, and a guess at the other streams."""

from collections import Counter
from collections.abc import Sequence

from retropack.games.game import Game
from retropack.graphics.guess import gba_layout
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.tiles import tile_bytes
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Hit


def survey(game: Game, hits: Sequence[Hit]) -> tuple[Contents, list[str]]:
    """Returns the contents, and warnings."""
    known = game.contents(hits)
    taken = {asset.offset for asset in known.assets}
    names = {asset.name for asset in known.assets}
    readings = Counter(hit.offset for hit in hits)
    assets, warnings = list(known.assets), []
    for hit in hits:
        if hit.offset in taken:
            continue
        taken.add(hit.offset)
        if readings[hit.offset] > 1:
            ways = " or ".join(_reading(each) for each in hits if each.offset == hit.offset)
            warnings.append(f"the stream at 0x{hit.offset:X} may be {ways}; say which by adding it to the manifest")
            continue
        name = f"{hit.name}_{hit.offset:06X}" if hit.name in names else hit.name or f"{hit.offset:06X}"
        names.add(name)
        asset = Asset(name, hit.offset, hit.format, options=tuple((hit.options or {}).items()))
        if not hit.format.startswith("dkc") and (layout := gba_layout(game.image.raw(hit))):
            asset = asset._replace(layout=layout, width=min(16, hit.size // tile_bytes(LAYOUTS[layout])))
        assets.append(asset)
    return Contents(tuple(sorted(assets, key=lambda asset: asset.offset or 0)), known.scenes), warnings


def _reading(hit: Hit) -> str:
    return " with ".join(
        [hit.format, *(f"{name} = {str(value).lower()}" for name, value in (hit.options or {}).items())]
    )
