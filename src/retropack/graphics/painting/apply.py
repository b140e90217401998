"""From a scene's painted cells to the new bytes of its assets."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from retropack.core.errors import DataError
from retropack.graphics.painting.bank import Bank
from retropack.graphics.painting.blocks import BlockSet
from retropack.graphics.painting.room import Sharing, most_bytes
from retropack.graphics.painting.strokes import Stroke, corner
from retropack.graphics.scenes import NOTHING, Stage
from retropack.records.assets import Asset


class Painted(NamedTuple):
    raws: dict[str, bytes]  # of the assets that have changed
    warnings: list[str]


def paint(
    stage: Stage,
    strokes: list[Stroke],
    others: Sequence[Stage],
    assets: Mapping[str, Asset],
    drawn: Mapping[str, bytes],
) -> Painted:
    """Make `stage` show the strokes, and leave its other cells and the `others` as they are.

    `assets` say which sheets may grow or change. `drawn` has their bytes as they were when the picture was drawn.
    """
    places = stage.entry_places()
    painted = np.zeros(places.shape, bool)
    for y, x, _ in strokes:
        painted[y, x] = True
        if places[y, x] == NOTHING or (places[y, x] + 1) * stage.entries.size > len(stage.raws[stage.entry_asset]):
            raise DataError(
                f"the cell at {corner(stage, y, x)} is drawn on, but {stage.entry_asset} has no entry for it"
            )
    sharing = Sharing(stage, painted, others)
    sheets = [assets[part.asset] for part in stage.scene.tiles]
    lengths = {sheet.name: most_bytes(sheet.name, [stage, *others]) or 0 for sheet in sheets if sheet.may_grow}
    bank = Bank(sharing, lengths, drawn, [sheet.name for sheet in sheets if sheet.fixed])
    words = bank.entries_for(strokes)
    raws = bank.raws()
    warnings = [f"the painted cells are also those of {name}, which changes too" for name in sharing.twins]
    for asset in dict.fromkeys(asset for asset, _ in bank.overwritten):
        numbers = sorted(place for owner, place in bank.overwritten if owner == asset)
        listed = ", ".join(map(str, numbers[:12])) + f" and {len(numbers) - 12} more" * (len(numbers) > 12)
        warnings.append(f"new tiles replace some in {asset} that no known map uses: {listed}")

    stage = Stage(stage.scene, ChainMap(raws, stage.raws), stage.colours_of)  # type: ignore[arg-type]
    if stage.scene.blocks:
        blocks = BlockSet(stage, words, others, drawn)
        new = blocks.painted()
        warnings += blocks.doubts
    else:
        all_words = stage.all_words()
        all_words[places[painted]] = words[painted]
        new = {stage.entry_asset: stage.stored(all_words)}
    return Painted(raws | {name: raw for name, raw in new.items() if raw != stage.raws[name]}, warnings)
