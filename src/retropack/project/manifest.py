"""retropack.toml: what the folder was extracted from, and what each file in it is. See docs/editing.md."""

import os
import re
import textwrap
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Container, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import tomli_w

from retropack.codecs import named
from retropack.codecs.options import Value, checked
from retropack.core.errors import DataError, Error
from retropack.core.files import read_file, real
from retropack.core.names import DEVICES
from retropack.graphics.layouts import LAYOUTS, entries_of, layout_named
from retropack.graphics.scenes import ARRANGEMENTS
from retropack.project import tables
from retropack.records.assets import Asset, Scene
from retropack.records.source import MANIFEST

NAME = MANIFEST
VERSION = 1
MAX_SIZE = 16 << 20
TOP_KEYS = {"version": (int,), "source": (str,), "kind": (str,), "sha256": (str,), "asset": (list,), "scene": (list,)}
COMMENT = """\
# Edit the files in this folder, then run: retropack build . -o NEW_GAME
#
# To see an asset differently, change its keys here and run `retropack extract` again. Your edits are kept.
#   layout       data (a .bin file), {layouts}
#   width        tiles across
#   palette      another asset's name, a file in this folder, or an offset or address in the ROM; greys without it
#   palette_row  which row of the palette, for layouts with fewer colours than it has
#   guess        retropack worked out how to draw it from the bytes alone, and may be wrong
# A [[scene]] is a map that is drawn with its tiles and palettes, in the folder previews. Paint on it there.
"""


class Manifest(NamedTuple):
    source: str  # from the manifest's folder
    kind: str
    sha256: str
    assets: tuple[Asset, ...]
    scenes: tuple[Scene, ...] = ()
    files: tuple[Path, ...] = ()  # the descriptions and other files that its assets name


def read(folder: Path) -> bytes:
    if not (folder / NAME).exists():
        raise DataError(f"{folder} has no {NAME}; make the folder with `retropack extract`")
    return read_file(folder / NAME, MAX_SIZE)


def load(folder: Path) -> Manifest:
    """The manifest, with the files that an asset's format and options name looked up in the folder."""
    described = parse(read(folder))
    files = []

    def look_up(name: str) -> Path:
        files.append(Paths(folder)(name))
        if not files[-1].is_file():
            raise DataError(f"there is no file {name!r} in {folder}")
        return files[-1]

    assets = tuple(_resolved(asset, look_up) for asset in described.assets)
    return described._replace(assets=assets, files=tuple(files))


def parse(data: bytes) -> Manifest:
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise DataError(f"{NAME} is not UTF-8 text; save it as that") from None
    except (ValueError, RecursionError) as error:
        advice = "; write a path with / between its folders, and put a name in quotes even if it is all digits"
        raise DataError(f"{NAME}: {error}{advice}") from None
    if type(table.get("version")) is int and table["version"] != VERSION:
        raise DataError(f"{NAME} has version {table['version']}, and this retropack reads {VERSION}; upgrade it")
    tables.check_keys(table, TOP_KEYS, ["version", "source", "kind", "sha256"], NAME)
    if "\0" in table["source"]:
        raise DataError(f"{NAME}: source is not a path")
    assets = _records(Asset, table.get("asset", []), _check_asset)
    names = {asset.name for asset in assets}
    scenes = _records(Scene, table.get("scene", []), lambda scene: check_scene(scene, names))
    pictured = [scene.name for scene in scenes] + [asset.name for asset in assets if asset.tiles is not None]
    for what, keys in (
        ("assets have the name", [asset.name.casefold() for asset in assets]),
        ("assets have the place", [asset.place for asset in assets]),
        ("scenes have the name", [name.casefold() for name in pictured]),
    ):
        if repeated := [key for key, count in Counter(keys).items() if count > 1]:
            raise DataError(f"{NAME}: two {what} {min(repeated)}")
    return Manifest(table["source"], table["kind"], table["sha256"], assets, scenes)


def dump(manifest: Manifest) -> bytes:
    top = {"version": VERSION, "source": manifest.source, "kind": manifest.kind, "sha256": manifest.sha256}
    layouts = "\n#                ".join(textwrap.wrap(", ".join(LAYOUTS), 80, break_on_hyphens=False))
    parts = [COMMENT.format(layouts=layouts), tomli_w.dumps(top)]
    for heading, records in (("[[asset]]", manifest.assets), ("[[scene]]", manifest.scenes)):
        parts += ["\n".join([heading, *tables.lines_of(record, ("layout",)), ""]) for record in records]
    try:
        return "\n".join(parts).encode()
    except UnicodeEncodeError:
        raise DataError(
            f"the path {manifest.source!r} is not valid Unicode, so {NAME} cannot hold it; rename it"
        ) from None


def with_keys(data: bytes, assets: Sequence[Asset], keys: Collection[str]) -> bytes:
    """A manifest in which those `keys` are as `assets` have them. Every other line stays as the user wrote it."""
    old, text = parse(data), data.decode()
    newline = "\r\n" if "\r\n" in text else "\n"
    parts = re.split(r"(?m)^(?=[ \t]*\[)", text)
    places = [k for k, part in enumerate(parts) if re.match(r"\s*\[\[\s*asset\s*]]", part)]
    for k, before, after in zip(places, old.assets, assets, strict=False):
        if changed := tuple(f"{key} =" for key in keys if getattr(before, key) != getattr(after, key)):
            lines = parts[k].removesuffix(newline).split(newline)
            lines = [line for line in lines if not re.sub(r"\s*=", " =", line.lstrip(), count=1).startswith(changed)]
            end = 1 + max(at for at, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
            lines[end:end] = [line for line in tables.lines_of(after) if line.startswith(changed)]
            parts[k] = newline.join([*lines, ""])
    new = "".join(parts).encode()
    with suppress(DataError):
        if parse(new) == old._replace(assets=tuple(assets)):
            return new
    raise DataError(f"{NAME} cannot be added to as it is written; give each [[asset]] one line for each of its keys")


class Paths:
    """Gives the path of a file of the folder. Neither the name nor a link may lead out of it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = real(folder)
        self.parents: dict[str, Path] = {"": folder}  # those already checked, since thousands of files share a few

    def __call__(self, name: str) -> Path:
        parent, _, last = name.replace("\\", "/").rpartition("/")
        if os.name == "nt" and any(map(DEVICES.match, re.split(r"[/\\]", name))):
            raise DataError(f"{NAME}: Windows keeps the name {name!r} for a device; choose another")
        is_plain = last != ".." and ":" not in last and "\0" not in last and name[:1] not in "/\\"
        if is_plain and parent in self.parents and not (path := self.parents[parent] / last).is_symlink():
            return path
        windows = PureWindowsPath(name)
        path = self.folder.joinpath(*windows.parts)
        if "\0" in name or windows.anchor or ".." in windows.parts or not real(path).is_relative_to(self.root):
            raise DataError(f"{NAME}: {name!r} is not inside {self.folder}, where its files must stay")
        if is_plain and last not in ("", ".") and real(path.parent).is_relative_to(self.root):
            self.parents[parent] = path.parent
        return path


def _records(
    kind: type[tables.Record], entries: list[object], check: Callable[[tables.Record], None]
) -> tuple[tables.Record, ...]:
    records = []
    for number, entry in enumerate(entries, 1):
        where = f"{NAME}, {kind.__name__.lower()} {entry.get('name', number) if isinstance(entry, dict) else number}"
        records.append(tables.to_record(kind, entry, where))
        try:
            check(records[-1])
        except Error as error:
            raise DataError(f"{where}: {error}") from None
    return tuple(records)


def _check_asset(asset: Asset) -> None:
    if sum(place is not None for place in (asset.offset, asset.path, asset.source)) != 1:
        raise DataError(
            "it needs either an offset in a ROM, a path among an image's files or a source file in a folder"
        )
    if asset.layout != "data":
        layout_named(asset.layout, asset.tile)


def check_scene(scene: Scene, assets: Container[str]) -> None:
    layout = layout_named(scene.layout, scene.tile)
    if layout.colours is None:
        raise DataError(f"its layout must be one of tiles with a palette, not {scene.layout}")
    entries_of(layout, scene.entries)
    for key, choices in (("arrangement", ARRANGEMENTS), ("colour_0", ("backdrop", "black", "own"))):
        if getattr(scene, key) not in choices:
            raise DataError(f"{key} must be one of {', '.join(choices)}, not {getattr(scene, key)!r}")
    blocks = scene.blocks
    if not scene.width or (blocks and not (0 < blocks.width <= 256 and 0 < blocks.height <= 256 and blocks.bits <= 8)):
        raise DataError(
            "its width must be 1 or more, and a block must be 1 to 256 tiles each way and named by 8 bits at most"
        )
    for name in scene.assets:
        if name not in assets:
            raise DataError(f"there is no asset {name!r}")


def _resolved(asset: Asset, look_up: Callable[[str], Path]) -> Asset:
    """A format may be a description in the folder, and an option that takes bytes names a file there."""
    if asset.format is None:
        return asset
    try:
        format = str(look_up(asset.format)) if asset.format.lower().endswith(".toml") else asset.format
        codec = named(format)
        codec.refuse_unknown(dict(asset.options), "read", "write")
        if asset.goal not in (None, *codec.format.goals):
            raise DataError(f"the goal must be {' or '.join(map(repr, codec.format.goals))}, not {asset.goal!r}")
        options: dict[str, Value] = dict(asset.options)
        for option in codec.format.options:
            if option.name in options and option.type is bytes:
                options[option.name] = read_file(look_up(str(options[option.name])))
            elif option.name in options:
                checked(option, options[option.name])
    except Error as error:
        raise DataError(f"{NAME}, asset {asset.name}: {error}") from None
    return asset._replace(format=format, options=tuple(options.items()))
