"""An editable folder: its manifest, its source, and what its files hold now."""

import base64
from pathlib import Path

from retropack.core.errors import DataError, Error
from retropack.core.files import read_file, real
from retropack.graphics.layouts import LAYOUTS
from retropack.project import dos_source, lock, manifest
from retropack.project.lock import Drawing
from retropack.project.manifest import Asset, Manifest
from retropack.project.rom_source import RomSource
from retropack.project.source import Faults, Source
from retropack.rom.image import KINDS


def open_source(path: Path, kind: str | None) -> Source:
    return dos_source.DosSource(path) if path.is_dir() else RomSource(path, kind if kind != dos_source.KIND else None)


def checked_source(folder: Path, described: Manifest, path: Path | None) -> Source:
    """The source at `path`, or where the manifest says, if it is the one that was extracted."""
    if described.kind not in (*KINDS, dos_source.KIND):
        raise DataError(f"{manifest.NAME}: kind must be one of {', '.join((*KINDS, dos_source.KIND))}")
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

    def drawing(self, asset: Asset, raws: dict[Asset, bytes], layout: str | None = None) -> Drawing:
        """How the manifest wants an asset drawn, with palettes that are assets taken from `raws`."""
        layout = layout or asset.layout
        if layout == "data":
            return Drawing(asset.file)
        palette, palette_layout = b"", None
        if isinstance(asset.palette, int):
            palette, palette_layout = self.source.palette_at(asset.palette), "bgr555"
        elif asset.palette in self.by_name:
            owner = self.by_name[asset.palette]
            palette, palette_layout = raws[owner], owner.layout if owner.layout in ("bgr555", "vga") else None
        elif asset.palette is not None:
            if not manifest.inside(self.path, asset.palette).is_file():
                raise DataError(f"its palette {asset.palette!r} is neither an asset nor a file in {self.path}")
            palette = read_file(manifest.inside(self.path, asset.palette), 1 << 20)
        if LAYOUTS[layout].colours is None:
            palette = b""
        text = base64.b64encode(palette).decode()
        return Drawing(asset.file, layout, asset.width, asset.tile, text, palette_layout, asset.palette_row or 0)
