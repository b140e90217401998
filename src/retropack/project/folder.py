"""An editable folder: its manifest, its source, and what its files hold now."""

import base64
import re
from pathlib import Path

from retropack.core.errors import DataError, Error
from retropack.core.files import read_file, real
from retropack.games import FOLDER_GAMES
from retropack.graphics import palettes
from retropack.graphics.colours import Pixels
from retropack.graphics.layouts import LAYOUTS
from retropack.graphics.tiles import tile_bytes
from retropack.platforms import PLATFORMS
from retropack.project import lock, manifest
from retropack.project.lock import Drawing
from retropack.project.manifest import Manifest
from retropack.project.rom_source import open_rom
from retropack.records.assets import Asset
from retropack.records.source import Faults, Source


def open_source(path: Path, kind: str | None) -> Source:
    if not path.is_dir():
        return open_rom(path, None if kind in FOLDER_GAMES else kind)
    refusals = []
    for game in FOLDER_GAMES.values():
        try:
            return game(path)
        except DataError as error:
            refusals.append(error)
    raise refusals[0]


def checked_source(folder: Path, described: Manifest, path: Path | None) -> Source:
    """The source at `path`, or where the manifest says, if it is the one that was extracted."""
    if described.kind not in (*PLATFORMS, *FOLDER_GAMES):
        raise DataError(f"{manifest.NAME}: kind must be one of {', '.join((*PLATFORMS, *FOLDER_GAMES))}")
    if path is None:
        path = real(folder) / described.source
        if not path.exists():
            raise DataError(f"the source, {described.source} from {folder}, is not there; name it with --source")
    source = open_source(path, described.kind)
    if source.sha256 != described.sha256.lower():
        raise DataError(f"{path} is not the source that {folder} was extracted from; its SHA-256 differs")
    return source


class Folder:
    """`original` and `current` hold the raw bytes of each asset. One with a fault is missing from `current`."""

    def __init__(self, path: Path, described: Manifest, source: Source, faults: Faults, must_exist: bool) -> None:
        self.path = path
        self.source = source
        self.by_name = {asset.name: asset for asset in described.assets}
        self.drawn = lock.load(path)
        self.named_files = described.files
        self.original: dict[Asset, bytes] = {}
        self.current: dict[Asset, bytes] = {}
        self.files: dict[Asset, Drawing] = {}  # those that exist, as they were drawn
        for asset in described.assets:
            manifest.inside(path, asset.file)
            try:
                self.original[asset] = source.raw(asset)
            except Error as error:
                faults.add(asset.name, error)
        faults.check()
        for asset, original in self.original.items():
            drawing = None
            try:
                drawing = self._as_drawn(asset)
                if must_exist or manifest.inside(path, drawing.file).exists():
                    self.current[asset] = drawing.read(path, original)
                    self.files[asset] = drawing
                else:
                    self.current[asset] = original
            except (Error, OSError) as error:
                faults.add(drawing.file if drawing else asset.name, error)

    def edited(self) -> dict[Asset, bytes]:
        """The assets that differ from the source."""
        return {asset: raw for asset, raw in self.current.items() if raw != self.original[asset]}

    def inputs(self) -> list[Path]:
        """The files that a build reads."""
        names = (manifest.NAME, lock.NAME, *(drawing.file for drawing in self.files.values()))
        listed = (asset.palette for asset in self.by_name.values() if isinstance(asset.palette, str))
        return [*self.source.inputs(), *self.named_files, *(self.path / name for name in (*names, *listed))]

    def _as_drawn(self, asset: Asset) -> Drawing:
        """The file that holds the asset now. The manifest may have changed since the lock was written."""
        recorded = self.drawn.get(asset.place)
        if recorded and recorded.file == asset.file:
            return recorded
        named = manifest.inside(self.path, asset.file)
        owner = next((place for place, drawing in self.drawn.items() if drawing.file == asset.file), None)
        if recorded and (old := manifest.inside(self.path, recorded.file)).exists():
            if owner is None and named.exists() and not named.samefile(old):
                raise DataError(f"it was extracted as {recorded.file}, and {asset.file} is in the way; keep only one")
            return recorded
        if owner is not None and named.exists():
            raise DataError(
                f"{asset.file} was drawn from {owner}, and the asset is now at {asset.place}; "
                "delete the file and extract again, or restore its place"
            )
        if recorded and recorded.file[-4:] == asset.file[-4:]:
            return recorded._replace(file=asset.file)  # renamed by hand, along with its asset
        return self.drawing(asset, self.original)

    def drawing(self, asset: Asset, raws: dict[Asset, bytes]) -> Drawing:
        """How the manifest wants an asset drawn, with palettes that are assets taken from `raws`."""
        if asset.layout == "data":
            return Drawing(asset.file)
        usual = LAYOUTS[asset.layout].colours
        palette, kind = (b"", None) if asset.palette is None or not usual else self._palette(asset.palette, usual, raws)
        text = base64.b64encode(palette).decode()
        return Drawing(asset.file, asset.layout, asset.width, asset.tile, text, kind, asset.palette_row or 0)

    def colours(self, palette: str | int, usual: str, raws: dict[Asset, bytes]) -> Pixels:
        return palettes.console_colours(*self._palette(palette, usual, raws))

    def _palette(self, palette: str | int, usual: str, raws: dict[Asset, bytes]) -> tuple[bytes, str]:
        """The bytes and the layout of the colours in an asset, a file or the ROM. `usual` is the console's layout."""
        if isinstance(palette, str) and palette in self.by_name:
            owner = self.by_name[palette]
            return raws[owner], owner.layout if owner.layout != "data" and LAYOUTS[owner.layout].parts else usual
        if isinstance(palette, str):
            file = manifest.inside(self.path, palette)
            if file.is_file():
                return palettes.read_palette(read_file(file, 1 << 20), usual)[:4096].tobytes(), lock.RGB
            if not re.fullmatch("0x[0-9A-Fa-f]+", palette):
                raise DataError(f"its palette {palette!r} is neither an asset nor a file in {self.path}")
            palette = int(palette, 16)
        return self.source.colours_at(palette, tile_bytes(LAYOUTS[usual])), usual
