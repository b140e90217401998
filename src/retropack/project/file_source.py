"""An image that holds files, or a loose archive, as the source of a folder."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from retropack.codecs import RAW
from retropack.core.buffers import Bytes
from retropack.core.errors import DataError, Error
from retropack.core.names import SafePaths
from retropack.platforms.image import Image
from retropack.project import lock
from retropack.project.rom_source import RomSource, with_warnings
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Replacement
from retropack.records.source import MANIFEST, Built, Faults, SourceStream, Target
from retropack.rom.file_assets import bytes_of, contents_of, part_of
from retropack.rom.files import File, Tree
from retropack.rom.outputs import rom_outputs
from retropack.rom.rewriting import Rewriter

OUR_NAMES = (MANIFEST, lock.NAME, "previews", "tiled")


class FileSource(RomSource):
    """An asset with a `path` is a file, or the part of one from `start` on. Any other is a stream, as in a ROM."""

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.image)

    def discover(self) -> Contents:
        names = SafePaths((".bin", ".png", ".tmx"), OUR_NAMES)
        contents = contents_of(self.tree, lambda path: names.file(path.removesuffix(".bin") or "picture"))
        self.warnings += self.tree.warnings
        return contents

    def raw(self, asset: Asset) -> bytes:
        return super().raw(asset) if asset.path is None else bytes_of(asset, self.tree.find(asset.path))

    def streams_of(self, asset: Asset) -> list[SourceStream]:
        if asset.path is None:
            return super().streams_of(asset)
        file = self.tree.find(asset.path)
        format, _, head = file.read_as(asset.format)
        return [] if format == RAW else [SourceStream(asset.path, file.stored, format, head, {}, is_file=True)]

    def build(self, assets: Iterable[Asset], changed: Mapping[Asset, bytes], target: Target, faults: Faults) -> Built:
        tree = self.tree
        changes: dict[str, Replacement] = {}
        if streams := {asset: raw for asset, raw in changed.items() if asset.path is None}:
            rom, changes = self.edited(assets, streams, target, faults)
            tree = Tree(Image(rom, self.kind))
        by_file = defaultdict(list)
        for asset in changed:
            if asset.path is not None:
                by_file[tree.find(asset.path)].append(asset)
        rewriter = Rewriter(tree)
        for file, parts in by_file.items():
            first = parts[0]
            try:
                content = self._content(file, {asset: changed[asset] for asset in parts})
                rewriter.replace(file, content, first.format, first.goal or "smallest", dict(first.options))
            except Error as error:
                faults.add(first.file, error)
        faults.check()
        rom, by_path, warnings = rewriter.finish()
        files = {asset.name: by_path[file.path] for file, parts in by_file.items() for asset in parts}
        outputs = rom_outputs(self.image, rom, target.output, target.patch)
        return Built(outputs, with_warnings(changes | files, warnings))

    def _content(self, file: File, edits: Mapping[Asset, bytes]) -> Bytes:
        """A file with the edits to its parts. They are made from the end, since they may change its size."""
        first = next(iter(edits))
        content = old = file.read_as(first.format).raw
        done = len(old)
        for asset in sorted(edits, key=lambda asset: -(asset.start or 0)):
            part, new = part_of(asset, file, old), edits[asset]
            if part.stop > done or asset.format != first.format or content[part.start : part.stop] != self.raw(asset):
                raise DataError(f"another edited asset changes the same bytes of {file.path}; keep only one")
            if len(new) == len(part) or len(part) == len(old):
                content = b"".join((content[: part.start], new, content[part.stop :]))
            else:
                content = file.container.spliced(content, part, new)
            done = part.start
        return content
