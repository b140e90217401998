"""An editable folder: its manifest, its source, and what its files hold now."""

import base64
import re
from collections.abc import Callable
from pathlib import Path

from retropack.core.errors import DataError, Error
from retropack.core.files import read_file, real
from retropack.games import FOLDER_GAMES
from retropack.graphics import palettes
from retropack.graphics.colours import Pixels
from retropack.graphics.layouts import LAYOUTS, layout_named
from retropack.graphics.tiles import tile_bytes, unpack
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


def can_grow(asset: Asset, drawing: Drawing) -> bool:
    """Whether a picture is a sheet to which tiles may be added."""
    layout = layout_named(drawing.layout, drawing.tile)
    return asset.may_grow and layout.tile != (1, 1) and layout.colours is not None and not layout.whole_planes


class Raws(dict[str, bytes]):
    """The bytes of assets by their names, each fetched when it is first asked for."""

    def __init__(self, fetch: Callable[[str], bytes]) -> None:
        self.fetch = fetch

    def __missing__(self, name: str) -> bytes:
        self[name] = raw = self.fetch(name)
        return raw


class Folder:
    """Each asset as the game has it (`original`), as `extract` last saw it (`last`) and as it is now (`current`).

    A file whose hash is in the lock is not decoded, unless `thorough` asks for that.
    """

    def __init__(
        self, path: Path, described: Manifest, source: Source, faults: Faults, must_exist: bool, thorough: bool = False
    ) -> None:
        self.path = path
        self.source = source
        self.by_name = {asset.name: asset for asset in described.assets}
        self.lock = lock.load(path)
        self.owners = {drawing.file: place for place, drawing in self.lock.drawings.items()}
        self.named_files = described.files
        self.original = Raws(lambda name: source.raw(self.by_name[name]))
        self.last = Raws(self._last)
        self.current = Raws(self.original.__getitem__)
        self.files: dict[str, Drawing] = {}  # those that exist, as they were drawn
        self.hashes: dict[str, str] = {}  # of those files
        self.decoded: set[str] = set()
        self.faulty: set[str] = set()
        self.inside = manifest.Paths(path)
        for asset in described.assets:
            self._read(asset, faults, must_exist, thorough)

    def edited(self) -> dict[Asset, bytes]:
        """The assets that differ from the source."""
        known = (name for name in self.by_name if name in self.current)
        return {self.by_name[name]: self.current[name] for name in known if self.current[name] != self.original[name]}

    def inputs(self) -> list[Path]:
        """The files that a build reads."""
        names = (manifest.NAME, lock.NAME, *(drawing.file for drawing in self.files.values()))
        listed = {asset.palette for asset in self.by_name.values() if isinstance(asset.palette, str)}
        return [*self.source.inputs(), *self.named_files, *(self.path / name for name in (*names, *listed))]

    def file_of(self, name: str) -> str:
        """The file that holds an asset now."""
        return self.files[name].file if name in self.files else self.by_name[name].file

    def _read(self, asset: Asset, faults: Faults, must_exist: bool, thorough: bool) -> None:
        """A fault in the game's own bytes is reported under the asset's name, and one in its file under the file's."""
        file = self.inside(asset.file)
        at_fault = asset.name
        try:
            drawing = self._as_drawn(asset)
            file = file if drawing.file == asset.file else self.inside(drawing.file)
            if not (must_exist or file.exists()):
                self.original[asset.name]  # for its errors
                return
            at_fault = drawing.file
            data = read_file(file)
            self.files[asset.name], self.hashes[asset.name] = drawing, lock.hash_of(data)
            held = self.lock.held.get(asset.place)
            if thorough or not held or held.file_hash != self.hashes[asset.name]:
                at_fault = asset.name
                self.original[asset.name]  # for its errors
                at_fault = drawing.file
                self.current[asset.name] = self._decode(asset, drawing, data)
                self.decoded.add(asset.name)
            elif held.edited:
                self.current[asset.name] = self.last[asset.name]
        except (Error, OSError) as error:
            self.faulty.add(asset.name)
            faults.add(at_fault, error)

    def _last(self, name: str) -> bytes:
        held = self.lock.held.get(self.by_name[name].place)
        return lock.from_text(held.edited) if held and held.edited else self.original[name]

    def _decode(self, asset: Asset, drawing: Drawing, data: bytes) -> bytes:
        if drawing.layout == "data":
            return data
        original, last = self.original[asset.name], self.last[asset.name]
        view = drawing.view(len(original))
        if can_grow(asset, drawing):
            return view.read_growing(data, last if len(last) >= len(original) else original, len(original))
        return view.read(data, original=last if len(last) == len(original) else original)

    def _as_drawn(self, asset: Asset) -> Drawing:
        """The file that holds the asset now. The manifest may have changed since the lock was written."""
        recorded = self.lock.drawings.get(asset.place)
        if recorded and recorded.file == asset.file:
            return recorded
        named = self.inside(asset.file)
        owner = self.owners.get(asset.file)
        if recorded and (old := self.inside(recorded.file)).exists():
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

    def drawing(self, asset: Asset, raws: Raws) -> Drawing:
        """How the manifest wants an asset drawn, with palettes that are assets taken from `raws`."""
        if asset.layout == "data":
            return Drawing(asset.file)
        usual = LAYOUTS[asset.layout].colours
        palette, kind = (b"", None) if asset.palette is None or not usual else self._palette(asset.palette, usual, raws)
        text = base64.b64encode(palette).decode()
        white = self._white(asset) if asset.guess and usual and asset.palette is None else 0
        return Drawing(asset.file, asset.layout, asset.width, asset.tile, text, kind, asset.palette_row or 0, white)

    def _white(self, asset: Asset) -> int:
        """The highest index in the game's own sheet if the usual greys would draw that dark, and otherwise 0."""
        layout = layout_named(asset.layout, asset.tile)
        highest = int(unpack(self.original[asset.name], layout).max(initial=0))
        return highest if highest < 1 << layout.bits - 1 else 0

    def colours(self, palette: str | int, usual: str, raws: Raws) -> Pixels:
        return palettes.console_colours(*self._palette(palette, usual, raws))

    def _palette(self, palette: str | int, usual: str, raws: Raws) -> tuple[bytes, str]:
        """The bytes and the layout of the colours in an asset, a file or the ROM. `usual` is the console's layout."""
        if isinstance(palette, str) and palette in self.by_name:
            owner = self.by_name[palette]
            return raws[owner.name], owner.layout if owner.layout != "data" and LAYOUTS[owner.layout].parts else usual
        if isinstance(palette, str):
            file = self.inside(palette)
            if file.is_file():
                return palettes.read_palette(read_file(file, 1 << 20), usual)[:4096].tobytes(), lock.RGB
            if not re.fullmatch("0x[0-9A-Fa-f]+", palette):
                raise DataError(f"its palette {palette!r} is neither an asset nor a file in {self.path}")
            palette = int(palette, 16)
        return self.source.colours_at(palette, tile_bytes(LAYOUTS[usual])), usual
