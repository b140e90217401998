"""retropack.toml: what the folder was extracted from, and what each file in it is. See docs/editing.md."""

import difflib
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import tomli_w

from retropack.codecs import named
from retropack.core.errors import DataError, OptionError
from retropack.core.files import read_file, real
from retropack.graphics.layouts import LAYOUTS, layout_named

NAME = "retropack.toml"
VERSION = 1
MAX_SIZE = 16 << 20
COMMENT = """\
# Edit the files in this folder, then run: retropack build . -o NEW_GAME
#
# To see an asset differently, change its keys here and run `retropack extract` again. Your edits are kept.
#   layout       data (a .bin file), {layouts}
#   width        tiles across
#   palette      another asset's name, a file in this folder, or an offset in the ROM; greys without it
#   palette_row  which row of the palette, for layouts with fewer colours than it has
#   tiles        for a tilemap, the asset whose tiles draw its preview
"""


class Asset(NamedTuple):
    """In a ROM, `offset` and `format` say where it is. In a folder, `source` does, with `start` and `size`."""

    name: str
    offset: int | None = None
    format: str | None = None
    source: str | None = None
    start: int | None = None
    size: int | None = None
    layout: str = "data"
    tile: str | None = None
    width: int | None = None
    palette: str | int | None = None
    palette_row: int | None = None
    tiles: str | None = None
    tiles_start: int | None = None

    @property
    def file(self) -> str:
        return self.name + (".bin" if self.layout == "data" else ".png")

    @property
    def place(self) -> str:
        """What identifies it, whatever it is called."""
        return f"0x{self.offset:X}" if self.offset is not None else f"{self.source}+0x{self.start or 0:X}".upper()


class Manifest(NamedTuple):
    source: str  # from the manifest's folder
    kind: str
    sha256: str
    assets: tuple[Asset, ...]


TOP_KEYS = {"version": int, "source": str, "kind": str, "sha256": str, "asset": list}
ASSET_KEYS: dict[str, Any] = dict.fromkeys(Asset._fields, int) | {"palette": (str, int)}
ASSET_KEYS |= dict.fromkeys(("name", "format", "source", "layout", "tile", "tiles"), str)


def load(folder: Path) -> Manifest:
    if not (folder / NAME).exists():
        raise DataError(f"{folder} has no {NAME}; make the folder with `retropack extract`")
    return parse(read_file(folder / NAME, MAX_SIZE))


def parse(data: bytes) -> Manifest:
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise DataError(f"{NAME} is not UTF-8 text; save it as that") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"{NAME}: {error}") from None
    if type(table.get("version")) is int and table["version"] != VERSION:
        raise DataError(f"{NAME} has version {table['version']}, and this retropack reads {VERSION}; upgrade it")
    _check_keys(table, TOP_KEYS, ("version", "source", "kind", "sha256"), NAME)
    if "\0" in table["source"]:
        raise DataError(f"{NAME}: source is not a path")
    assets = tuple(_asset(entry, number) for number, entry in enumerate(table.get("asset", []), 1))
    for what, keys in (
        ("name", [asset.name.casefold() for asset in assets]),
        ("place", [asset.place for asset in assets]),
    ):
        if repeated := [key for key, count in Counter(keys).items() if count > 1]:
            raise DataError(f"{NAME}: two assets have the {what} {min(repeated)}")
    return Manifest(table["source"], table["kind"], table["sha256"], assets)


def dump(manifest: Manifest) -> bytes:
    top = {"version": VERSION, "source": manifest.source, "kind": manifest.kind, "sha256": manifest.sha256}
    parts = [COMMENT.format(layouts=", ".join(LAYOUTS)), "\n", tomli_w.dumps(top)]
    for asset in manifest.assets:
        parts.append("\n[[asset]]\n")
        for key, value in asset._asdict().items():
            if value is not None:
                parts.append(
                    f"{key} = 0x{value:X}\n" if key.endswith(("offset", "start")) else tomli_w.dumps({key: value})
                )
    try:
        return "".join(parts).encode()
    except UnicodeEncodeError:
        raise DataError(
            f"the path {manifest.source!r} is not valid Unicode, so {NAME} cannot hold it; rename it"
        ) from None


def inside(folder: Path, name: str) -> Path:
    """A file of the folder. Neither the name nor a link may lead out of it."""
    windows = PureWindowsPath(name)
    path = folder.joinpath(*windows.parts)
    if "\0" in name or windows.anchor or ".." in windows.parts or not real(path).is_relative_to(real(folder)):
        raise DataError(f"{NAME}: {name!r} is not inside {folder}, where its files must stay")
    return path


def _asset(entry: Any, number: int) -> Asset:
    if not isinstance(entry, dict):
        raise DataError(f"{NAME}: each asset must be an [[asset]] table")
    where = f"{NAME}, asset {entry.get('name', number)}"
    _check_keys(entry, ASSET_KEYS, ("name",), where)
    asset = Asset(**entry)
    if (asset.offset is None) == (asset.source is None):
        raise DataError(f"{where}: it needs either an offset in a ROM or a source file in a folder")
    try:
        if asset.format is not None:
            named(asset.format)
        if asset.layout != "data":
            layout_named(asset.layout, asset.tile)
    except OptionError as error:
        raise DataError(f"{where}: {error}") from None
    return asset


def _check_keys(table: Mapping[str, Any], types: Mapping[str, Any], required: tuple[str, ...], where: str) -> None:
    for key, value in table.items():
        if key not in types:
            close = difflib.get_close_matches(key.lower(), types, 1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(types)}"
            raise DataError(f"{where}: there is no key {key!r}; {advice}")
        if (
            not isinstance(value, types[key])
            or isinstance(value, bool)
            or (isinstance(value, int) and not 0 <= value < 1 << 32)
        ):
            wanted = {int: "a whole number", list: "[[asset]] tables"}.get(types[key], "text in quotes")
            raise DataError(f"{where}: {key} must be {wanted}, not {value!r}")
    for key in required:
        if key not in table:
            raise DataError(f"{where}: the key {key!r} is missing")
