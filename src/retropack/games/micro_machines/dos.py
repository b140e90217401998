"""The folder of the DOS Micro Machines as the source of an editable one."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from retropack.codecs.options import Options
from retropack.containers import series
from retropack.core.errors import DataError, Error, OptionError, too_large
from retropack.core.files import MAX_FILE, read_file, real
from retropack.games.micro_machines import dos_sheets, dos_tracks
from retropack.graphics.tiles import full_width
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Replacement
from retropack.records.source import MANIFEST, Built, Faults, SourceStream, Target

KIND = "micro-machines"


class DosSource:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.kind = KIND
        self.files = dos_sheets.game_files(path)
        self.contents: dict[str, bytes] = {}  # of the unpacked files, and of each series by its first part's name
        self.warnings: list[str] = []
        digest = hashlib.sha256()
        for name, file in sorted(self.files.items()):
            data = read_file(file)
            of_track = dos_tracks.FILES.fullmatch(name)
            if not of_track:  # the hashes in existing manifests do not cover these
                digest.update(name.encode() + hashlib.sha256(data).digest())
            if of_track or name.endswith(".PAL"):
                self.contents[name] = data
            elif dos_sheets.SERIES.fullmatch(name):
                self.contents[name] = series.read_series(file).data
        self.sha256 = digest.hexdigest()

    def inputs(self) -> list[Path]:
        return self._whole_game()

    def discover(self) -> Contents:
        assets = {asset.name: asset for asset in (*self._assets(), *dos_tracks.assets(self.contents))}
        return Contents(tuple(assets.values()), tuple(dos_tracks.scenes(assets)))

    def _assets(self) -> Iterator[Asset]:
        palettes = {}
        for name, data in self.contents.items():
            if name.endswith(".PAL") and len(data) == 768 and max(data) < 64:
                palettes[name] = f"palettes/{name[:-4].lower()}"
                yield Asset(palettes[name], source=name, layout="vga", width=16)
            elif name.endswith(".PAL"):
                self.warnings.append(f"{name} is not 256 colours of 6 bits, so greys stand in for it")
        for name, data in self.contents.items():
            if dos_sheets.SERIES.fullmatch(name):
                palette = next(filter(None, map(palettes.get, dos_sheets.palettes_for(name))), None)
                for sheet in dos_sheets.sheets(name, len(data)):
                    size = sheet.frames * sheet.width * (sheet.height or 1)
                    asset = Asset(sheet.name, source=name, start=sheet.start, size=size)
                    if sheet.height:
                        across = min(sheet.frames, sheet.across or full_width(sheet.frames, 640 // sheet.width))
                        asset = asset._replace(
                            layout="linear8", tile=f"{sheet.width}x{sheet.height}", width=across, palette=palette
                        )
                    yield asset

    def raw(self, asset: Asset) -> bytes:
        data = self.contents.get((asset.source or "").upper())
        if data is None:
            raise DataError(f"its source must be one of the game's files: {', '.join(self.contents)}")
        start = asset.start or 0
        end = len(data) if asset.size is None else start + asset.size
        if not start < end <= len(data):
            raise DataError(f"its bytes 0x{start:X} to 0x{end:X} are not within the 0x{len(data):X} of {asset.source}")
        return data[start:end]

    def streams_of(self, asset: Asset) -> list[SourceStream]:
        name = (asset.source or "").upper()
        self.raw(asset)  # for its errors
        parts = self._parts(name) if dos_sheets.SERIES.fullmatch(name) else ()
        files = [file for file, start in parts if _touches(asset, name, start)]
        return [SourceStream(str(file), read_file(file), series.FORMAT, 0, {}, is_file=True) for file in files]

    def colours_at(self, place: int, size: int) -> bytes:
        raise DataError("a folder has no offsets, so the palette must be an asset or a file")

    def build(self, assets: Iterable[Asset], changed: Mapping[Asset, bytes], target: Target, faults: Faults) -> Built:
        if target.patch or target.relocate or target.free or target.output is None:
            raise OptionError("a game of many files has no patch and nothing to relocate; name a folder with -o")
        if real(target.output).is_relative_to(real(self.path)):
            raise OptionError(f"{target.output} is in the source, which is never written over; name another output")
        new: dict[Path, bytes] = {}
        changes = {}
        for name, data in self._edited(changed, faults).items():
            if dos_sheets.SERIES.fullmatch(name):
                for file, packed, change in self._packed_parts(name, data, changed, faults):
                    new[file], changes[file.name] = packed, change
            else:
                file, size = self.files[name], len(data)
                new[file], changes[file.name] = bytes(data), Replacement(0, 0, "data", size, size, size, (), ())
        faults.check()
        files = {
            target.output / path.relative_to(self.path): new.get(path) or read_file(path) for path in self._whole_game()
        }
        stale = [path for path in self._surplus_parts(target.output) if path not in files]
        return Built(files, changes, stale, make_folders=True)

    def _packed_parts(
        self, name: str, data: bytearray, changed: Mapping[Asset, bytes], faults: Faults
    ) -> Iterator[tuple[Path, bytes, Replacement]]:
        """The files of a series that hold an edit, or an unedited asset that is to be packed again all the same."""
        unedited = [asset for asset, raw in changed.items() if raw == self.raw(asset)]
        for file, start in self._parts(name):
            part = slice(start, start + series.PART_SIZE)
            old, raw = self.contents[name][part], bytes(data[part])
            if raw == old and not any(_touches(asset, name, start) for asset in unedited):
                continue
            try:
                packed = series.pack_part(file, raw, *_packing(changed, name, start))
            except Error as error:
                faults.add(", ".join(asset.file for asset in changed if _touches(asset, name, start)), error)
                continue
            loaded = len(raw) & ~255  # the game loads only whole blocks of 256 bytes
            warnings = series.dropped(raw) if raw[loaded:] != old[loaded:] else ()
            yield file, packed, Replacement(0, 0, KIND, len(packed), len(raw), series.MAX_PACKED, (), warnings)

    def _surplus_parts(self, output: Path) -> Iterator[Path]:
        """Files in the output that the game would read as further parts of a series."""
        for name, first in self.files.items():
            if dos_sheets.SERIES.fullmatch(name):
                count = max(1, -(-len(self.contents[name]) // series.PART_SIZE))
                yield from series.stale_parts(output / first.relative_to(self.path), count)[0]

    def _edited(self, changed: Mapping[Asset, bytes], faults: Faults) -> dict[str, bytearray]:
        edited: dict[str, bytearray] = {}
        for asset, raw in changed.items():
            name, start, old = (asset.source or "").upper(), asset.start or 0, self.raw(asset)
            data = edited.setdefault(name, bytearray(self.contents[name]))
            if raw == old:
                continue
            if len(raw) != len(old):
                faults.add(asset.file, DataError(f"it has {len(raw):,} bytes, and {len(old):,} are expected"))
            elif data[start : start + len(old)] != old:
                faults.add(asset.file, DataError("it overlaps another asset that is edited too"))
            else:
                data[start : start + len(old)] = raw
        return edited

    def _parts(self, name: str) -> Iterator[tuple[Path, int]]:
        """The file and the start of each part of a series."""
        for k, start in enumerate(range(0, len(self.contents[name]), series.PART_SIZE)):
            yield self.files[f"{name[:-1]}{k}"], start

    def _whole_game(self) -> list[Path]:
        """Every file, but for those of editable folders kept inside the game's."""
        projects = [path.parent for path in self.path.rglob(MANIFEST) if path.parent != self.path]
        paths = [
            path
            for path in sorted(self.path.rglob("*"))
            if path.is_file() and not any(map(path.is_relative_to, projects))
        ]
        size = sum(path.stat().st_size for path in paths)
        if size > MAX_FILE:
            raise too_large(f"the folder {self.path}", size, MAX_FILE, "keep the game in a folder of its own")
        return paths


def _touches(asset: Asset, name: str, start: int) -> bool:
    """Whether the asset has bytes in the part of a series that begins at `start`."""
    first = asset.start or 0
    return (
        (asset.source or "").upper() == name
        and first < start + series.PART_SIZE
        and (asset.size is None or first + asset.size > start)
    )


def _packing(changed: Iterable[Asset], name: str, start: int) -> tuple[str, Options]:
    """The goal and options for a part of a series: those of the edited assets in it."""
    inside = [asset for asset in changed if _touches(asset, name, start)]
    goal = next((asset.goal for asset in inside if asset.goal), "smallest")
    return goal, {key: value for asset in inside for key, value in asset.options}
