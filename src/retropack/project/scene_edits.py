"""Reads what was changed in the pictures and Tiled maps of a folder's scenes back into its assets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from retropack.core.errors import DataError, Error, LimitError
from retropack.core.files import read_file
from retropack.graphics import png
from retropack.graphics.painting.apply import paint
from retropack.graphics.painting.room import most_bytes
from retropack.graphics.painting.strokes import Comparison, Stroke, corner
from retropack.graphics.scenes import Stage
from retropack.graphics.tmx import TiledMap
from retropack.project import lock, previews, unrecorded
from retropack.project.folder import Folder
from retropack.project.lock import Pictured
from retropack.records.assets import Scene
from retropack.records.source import Faults


class Shown(NamedTuple):
    """A scene that may have files in the folder. One that the lock does not know has no record."""

    scene: Scene
    record: Pictured | None


class SceneEdits:
    """Brings `state.current` up to date. `scenes` are those of the manifest, with the short forms spelt out."""

    def __init__(self, state: Folder, described: Sequence[Scene], faults: Faults) -> None:
        self.state = state
        self.faults = faults
        self.files: list[str] = []  # those that exist
        self.editors: dict[str, list[str]] = {}  # for each asset, the files that changed it
        self.warnings: dict[str, list[str]] = {}  # by an asset that they concern
        self.scenes = list(described)
        self.undrawable = Faults()  # only `extract` minds these, unless the scene has a picture
        for asset in filter(previews.has_scene, state.by_name.values()):
            try:
                self.scenes.append(previews.scene_of(state, asset))
            except Error as error:
                self.undrawable.add(asset.file, error)
                known = any(record.scene.name == asset.name for record in state.lock.scenes)
                if not known and state.inside(previews.files_of(asset.name).picture).exists():
                    faults.add(asset.file, error)
        self._check_sheets()
        shown = list(self._shown())
        for each in shown:
            names = previews.files_of(each.scene.name)
            self._try(names.tile_set, each, self._check_tile_set)
            self._try(names.tmx, each, self._read_tmx)
        for each in shown:
            self._try(previews.files_of(each.scene.name).picture, each, self._read_picture)

    def _shown(self) -> Iterator[Shown]:
        """What the lock records, even if the manifest has since dropped it, and then what is new."""
        records = {record.scene.name: record for record in self.state.lock.scenes}
        yield from (Shown(record.scene, record) for record in records.values())
        for scene in self.scenes:
            if scene.name not in records:
                # Its files may have been renamed by hand, along with it.
                old = next((each for each in records.values() if each.scene._replace(name=scene.name) == scene), None)
                if old:
                    names = dict(zip(previews.files_of(old.scene.name), previews.files_of(scene.name), strict=True))
                    old = old._replace(scene=scene, files={names.get(file, ""): h for file, h in old.files.items()})
                yield Shown(scene, old)

    def _try(self, file: str, shown: Shown, read: Callable[[str, bytes, Shown], None]) -> None:
        try:
            if file in self.state.owners or not self.state.inside(file).exists():
                return
            data = read_file(self.state.inside(file))
            self.files.append(file)
            unchanged = shown.record and shown.record.files.get(file) == lock.hash_of(data)
            if not unchanged and self.state.faulty.isdisjoint(shown.scene.assets):
                read(file, data, shown)
        except (Error, OSError) as error:
            self.faults.add(file, error)

    def _drawn(self, shown: Shown) -> Stage:
        if shown.record:
            return previews.as_drawn(self.state, shown.record)
        return previews.stage(self.state, shown.scene, self.state.last)

    def _now(self, drawn: Stage) -> Stage:
        """The scene as it was drawn, but of today's assets and colours."""
        now = previews.stage(self.state, drawn.scene, self.state.current)
        with suppress(Error):  # a palette may have been renamed or removed since
            if len(now.palette):
                return now
        return Stage(drawn.scene, self.state.current, drawn.colours_of)

    def _check_tile_set(self, file: str, data: bytes, shown: Shown) -> None:
        drawn = self._drawn(shown)
        seen = png.rgb(png.load(data))
        stages = [drawn] if shown.record else [drawn, self._now(drawn)]
        if not any(np.array_equal(seen, stage.palette[TiledMap(stage).tile_set()]) for stage in stages):
            picture = previews.files_of(shown.scene.name).picture
            raise DataError(f"a tile set is not read back; paint on {picture} or on the sheet, and delete this file")

    def _read_tmx(self, file: str, data: bytes, shown: Shown) -> None:
        drawn = self._drawn(shown)
        tiled, name = TiledMap(drawn), drawn.scene.map
        cells = tiled.read(data)
        changed = np.flatnonzero(cells != tiled.cells)
        if not len(changed):
            return
        then, now = self.state.last[name], self.state.current[name]
        if len(now) != len(then):
            raise self._disagreement([name], "the size of the map")
        new = tiled.with_cells(cells, changed, now)
        as_before = tiled.with_cells(tiled.cells, changed, now)  # differs only where another file draws otherwise
        size, places = 1 if drawn.scene.blocks else drawn.entries.size, drawn.places()
        for y, x in np.argwhere(cells != tiled.cells).tolist():
            entry = slice(places[y, x] * size, (places[y, x] + 1) * size)
            if now[entry] not in (new[entry], as_before[entry]):
                raise self._disagreement([name], f"the tile at ({x}, {y})")
        self._keep(file, {name: new}, [])

    def _read_picture(self, file: str, data: bytes, shown: Shown) -> None:
        drawn = self._drawn(shown)
        now = self._now(drawn)
        if shown.record:
            strokes = Comparison(png.load(data), drawn, now).strokes()
        else:
            strokes = unrecorded.strokes(self.state, file, data, drawn, now)
        if strokes := self._still_to_paint(strokes, drawn, now):
            others = self._neighbours(now.scene)
            self._keep(file, *paint(now, strokes, others, self.state.by_name, self.state.last))

    def _still_to_paint(self, strokes: list[Stroke], drawn: Stage, now: Stage) -> list[Stroke]:
        """A painted cell that another file has changed too must show the same there."""
        differing = [name for name in drawn.scene.assets if self.state.current[name] != self.state.last[name]]
        if not strokes or not differing:
            return strokes
        old, new = drawn.words(), now.words()
        if old.shape != new.shape:
            raise self._disagreement([drawn.scene.map], "the size of the map")
        cells = tuple(np.array([stroke[:2] for stroke in strokes]).T)
        left = []
        for stroke, before, after in zip(strokes, drawn.cells(old[cells]), now.cells(new[cells]), strict=True):
            if np.array_equal(before, after):
                left.append(stroke)
            elif not any(reading.drawn_by(after) for reading in stroke.readings):
                sheets = {part.asset for part in drawn.scene.tiles}
                in_sheet = old[stroke[:2]] == new[stroke[:2]]
                names = [name for name in differing if (name in sheets) == in_sheet]
                raise self._disagreement(names or differing, f"the cell at {corner(drawn, stroke.y, stroke.x)}")
        return left

    def _neighbours(self, scene: Scene) -> list[Stage]:
        """The other scenes that have an asset in common with this one."""
        return [
            previews.stage(self.state, other, self.state.current)
            for other in self.scenes
            if not set(other.assets).isdisjoint(scene.assets)
            if not (other.map == scene.map and other.name == scene.name) and other._replace(name=scene.name) != scene
        ]

    def _keep(self, file: str, raws: dict[str, bytes], warnings: list[str]) -> None:
        for name, raw in raws.items():
            if name not in self.editors and self.state.current[name] != self.state.last[name]:
                self.editors[name] = [self.state.file_of(name)]
            self.editors.setdefault(name, []).append(file)
            self.state.current[name] = raw
        for name in list(raws)[:1]:
            self.warnings.setdefault(name, []).extend(f"{file}: {warning}" for warning in warnings)

    def _disagreement(self, assets: list[str], what: str) -> DataError:
        files = dict.fromkeys(file for name in assets for file in self.editors.get(name, [self.state.file_of(name)]))
        return DataError(f"it and {' and '.join(files)} were both edited, and disagree about {what}; undo one of them")

    def _check_sheets(self) -> None:
        """A sheet that was drawn longer must stay within the room that its scenes give it."""
        state = self.state
        for name in state.decoded:
            if state.files[name].layout != "data" and len(state.current[name]) > len(state.last[name]):
                stages = [previews.stage(state, scene, state.last) for scene in self.scenes if name in scene.assets]
                most = most_bytes(name, stages)
                if most is not None and (excess := len(state.current[name]) - most) > 0:
                    problem = f"it has grown to {most + excess:,} bytes, and its scenes have room for {most:,}"
                    self.faults.add(state.file_of(name), LimitError(problem, excess))
