"""Where an edited image goes."""

from collections.abc import Iterable
from pathlib import Path

from retropack.core.errors import OptionError
from retropack.core.files import same_file, spare_inputs
from retropack.platforms.image import Image
from retropack.rom.patches import make_patch

PATCHES = (".bps", ".ips")


def check_outputs(output: Path | None, patch: Path | None, inputs: Iterable[Path]) -> None:
    if output is None and patch is None:
        raise OptionError("name the new game with -o, a patch with --patch, or both")
    if patch and patch.suffix.lower() not in PATCHES:
        raise OptionError(f"the name of a patch ends in .bps or .ips, and {patch} does not")
    if output and output.suffix.lower() in PATCHES:
        raise OptionError(f"-o writes the whole game; for a patch, use --patch {output}")
    if output and patch and same_file(output, patch):
        raise OptionError("the new game and the patch need different names")
    spare_inputs(inputs, filter(None, (output, patch)))


def rom_outputs(old: Image, new: bytes, output: Path | None, patch: Path | None) -> dict[Path, bytes]:
    """The image, a patch in the format that its name says, or both."""
    files = {output: new} if output else {}
    if patch:
        files[patch] = make_patch(old.file, new, patch.suffix.lower()[1:], image=old.kind)
    return files
