"""`replace`: finds the stream or file that is meant, and hands it to the `Editor` or the `Rewriter`."""

from typing import SupportsIndex

from retropack.codecs.options import Value
from retropack.core.buffers import Buffer, as_view
from retropack.core.errors import OptionError
from retropack.core.numbers import whole
from retropack.games import game_of
from retropack.games.game import Game
from retropack.platforms.image import Image
from retropack.records.hits import Edited
from retropack.rom.editor import Edit, Editor
from retropack.rom.files import File
from retropack.rom.free_ranges import Pairs
from retropack.rom.locating import locate, locate_file, packed_file_at, scanned_at
from retropack.rom.rewriting import Rewriter


def replace(
    rom: Buffer,
    data: Buffer,
    offset: SupportsIndex | None = None,
    format: str | None = None,
    *,
    address: SupportsIndex | None = None,
    asset: str | None = None,
    path: str | None = None,
    relocate: bool = False,
    free: Pairs = (),
    image: str | None = None,
    goal: str = "smallest",
    **options: Value,
) -> Edited:
    """Return a copy of `rom` in which the stream unpacks to `data`, and a report.

    If it does not fit, that is a LimitError, unless `relocate` lets it move and something that points to it is known.
    It then goes to one of the `free` ranges (start, end), or else to the end of the image or to unused padding.

    With a `path`, the stream is that file of the image, which moves if it must; or the one at `offset` within it.
    """
    source, raw = Image(rom, image), as_view(data)
    if path is None:
        editor = Editor(game_of(source), relocate, free)
        offset, known = locate(editor.game, offset, address, asset)
        if known is None and format is None and (listed := scanned_at(editor.game, offset)):
            format, options = listed.format, {**(listed.options or {}), **options}
        file = packed_file_at(source, offset, format)
        if file is None:
            return editor.single(Edit(offset, known, raw, format, goal, options))
        return _replace_file(file, Edit(0, None, raw, format, goal, options))
    if list(free):
        raise OptionError("a file is placed by the image's own tables, so it takes no free range")
    edit = Edit(whole("offset", offset or 0), None, raw, format, goal, options)
    return _replace_file(locate_file(source, path, address, asset), edit)


def _replace_file(file: File, edit: Edit) -> Edited:
    rewriter, inner = Rewriter(file.tree), None
    if edit.offset:
        content, inner = Editor(Game(Image(file.packing.raw, "plain")), False, ()).single(edit)
        rewriter.replace(file, content, None, edit.goal, {})
    else:
        rewriter.replace(file, edit.raw, edit.format, edit.goal, edit.options)
    rom, changes, warnings = rewriter.finish()
    change = inner or changes[file.path]
    return Edited(rom, change._replace(warnings=change.warnings + warnings))
