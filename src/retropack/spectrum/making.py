"""From an animation to the files of one output, with the packer that the output's name and the machine call for."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from retropack.codecs.codec import Facts
from retropack.core.files import read_file
from retropack.spectrum import music, tap
from retropack.spectrum.animation import MARK, Animation, Settings
from retropack.spectrum.binary import Flat
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.layout import Layout
from retropack.spectrum.replay import Played, replay_tape
from retropack.spectrum.report import Packed, beside, summarise
from retropack.spectrum.scripted import Scripted
from retropack.spectrum.snapshot import write_snapshot
from retropack.spectrum.tape import write_tape

if TYPE_CHECKING:
    from retropack.spectrum.budget import Packer

Progress: TypeAlias = Callable[[str, int | None], AbstractContextManager[Callable[[], object]]]
BANK_FILE = r"\.(bank|page)[0-9]+"  # between a binary's name and its suffix


class Limits(NamedTuple):
    """`any_banks` is false where the user has named the banks of a binary."""

    most_bytes: int | None = None
    fit: bool = False
    any_banks: bool = True


def make(
    animation: Animation, settings: Settings, limits: Limits, target: Path, progress: Progress
) -> tuple[dict[Path, bytes], Packed, Facts]:
    """The files, their packed form, and the report."""
    if settings.once and isinstance(settings.music, music.Psg):
        # Late frames make an animation last longer, so twice its length is kept.
        settings = settings._replace(music=settings.music.cut(2 * sum(frame.delay for frame in animation.frames) + 50))
    budgeted = limits.fit or limits.most_bytes is not None
    left: Facts = {}
    with progress("Fitting" if budgeted else "Packing", None if budgeted else len(animation.frames)) as advance:
        encoder = Encoder(advance)
        settings, packer = _packer(animation, settings, limits, target, encoder)
        if budgeted:
            from retropack.spectrum.budget import Budget, error_left

            shown, packed = Budget(animation, settings, packer, encoder, limits.most_bytes, limits.fit).pack()
            left = error_left(animation, shown, settings)
        else:
            packed = packer.pack(animation.frames)
    first, *others = packed.files
    files = {target: packed.files[first]} | {beside(target, ending): packed.files[ending] for ending in others}
    if first == ".bin" and (stale := sorted(set(_bank_files(target)) - files.keys())):
        warning = f"{', '.join(path.name for path in stale)}: from an earlier run, and no part of this animation"
        packed = packed._replace(warnings=(*packed.warnings, warning))
    facts: Facts = {"dialect": settings.dialect, "machine": settings.machine}
    facts |= {"palette": list(animation.palette)} if animation.palette else {}
    return files, packed, facts | summarise(animation.frames, packed, settings) | left


def has_banks(binary: Path) -> bool:
    """Whether this is the first file of a binary in banks, which holds only keyframes."""
    source = beside(binary, ".asm") if binary.suffix else binary
    if source.is_file() and (text := read_file(source)).startswith(MARK.encode()):
        return b"_port:" in text  # only the source for banks has this label; bank files may be from an earlier run
    return bool(_bank_files(binary))


def _bank_files(binary: Path) -> list[Path]:
    pattern = re.compile(re.escape(binary.stem) + BANK_FILE + re.escape(binary.suffix), re.IGNORECASE)
    return [path for path in binary.parent.glob("*") if pattern.fullmatch(path.name)]


def _packer(
    animation: Animation, settings: Settings, limits: Limits, target: Path, encoder: Encoder
) -> tuple[Settings, "Packer"]:
    suffix = target.suffix.lower()

    def as_tape(layout: Layout) -> tuple[dict[str, bytes], list[Played]]:
        tape = write_tape(layout, settings, target.stem, animation.border)
        played = list(replay_tape(tape, settings))
        if suffix == ".sna":
            return {suffix: write_snapshot(tape, settings, animation.border)}, played
        return {suffix: tap.as_tzx(tape) if suffix == ".tzx" else tape}, played

    def as_banks(layout: Layout) -> tuple[dict[str, bytes], list[Played]]:
        from retropack.spectrum.banked import write_banks

        return write_banks(layout, settings, target, len(animation.frames))

    scripted = settings._replace(punctual=limits.fit)
    if suffix != ".bin":
        return scripted, Scripted(scripted, encoder, as_tape)
    if settings.target.mode_4 or not settings.banks:
        return settings, Flat(settings, encoder, target.name, animation.palette)
    if settings.target.snapshots and settings.mode == "single" and limits.any_banks:
        # On a 128K, one screen's animation that needs no paging stays one file.
        flat = Flat(settings._replace(banks=()), encoder, target.name)
        if flat.weigh(animation.frames).excess <= 0 if limits.fit else flat.fits_in_sight(animation.frames):
            return flat.settings, flat
    return scripted, Scripted(scripted, encoder, as_banks)
