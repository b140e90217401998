"""The flags that say where a stream is in a file."""

from typing import Any, NamedTuple

import click

from retropack.cli.params import F, number, stacked
from retropack.codecs.options import Options
from retropack.core.buffers import Bytes
from retropack.platforms import PLATFORMS

image_option = click.option(
    "--image",
    type=click.Choice(list(PLATFORMS)),
    metavar="KIND",
    help=f"The kind of ROM, if its header does not say: {', '.join(PLATFORMS)}.",
)


def _address(text: str) -> int:
    if text.startswith(":"):
        raise click.BadParameter(f"{text!r} has no bank; put the address in single quotes, or the shell eats the $")
    return number(text)


def place_options(function: F) -> F:
    return stacked(
        function,
        click.option("--offset", type=number, metavar="N", help="Where the stream starts in the file."),
        click.option(
            "--address", type=_address, metavar="A", help="The same, as the console sees it: DC:FECD, 0x08123456."
        ),
        click.option("--asset", metavar="NAME", help="The same, by its name in a known game, as `scan` lists it."),
        click.option("--path", metavar="PATH", help="A file in the image, as `scan` lists it; --offset is then in it."),
        image_option,
    )


class Found(NamedTuple):
    data: Bytes  # the file, in the console's byte order
    offset: int
    format: str | None
    options: Options  # what the game's tables say about reading it


class Place(NamedTuple):
    offset: int | None
    address: int | None
    asset: str | None
    image: str | None
    path: str | None

    @classmethod
    def take(cls, flags: dict[str, Any]) -> "Place":
        place = cls(*(flags.pop(name) for name in cls._fields))
        if sum(each is not None for each in (place.offset, place.address, place.asset)) > 1:
            raise click.UsageError("say where the stream is with only one of --offset, --address and --asset")
        return place

    @property
    def is_given(self) -> bool:
        return any(each is not None for each in (self.offset, self.address, self.asset, self.path))

    def resolve(self, file: bytes, format: str | None) -> Found:
        """The stream's offset and format. Both may come from the tables of a known game, and the format from a scan."""
        if not any(self) and self.address is None and self.path is None:
            return Found(file, 0, format, {})
        from retropack.games import game_of
        from retropack.platforms.image import Image
        from retropack.rom.locating import locate, locate_file, scanned_at

        image = Image(file, self.image)
        if self.path is not None:
            data, format, offset = locate_file(image, self.path, self.address, self.asset).stream(format, self.offset)
            return Found(data, offset, format, {})
        if self.address is None and self.asset is None and (format or not self.offset):
            return Found(image.data, self.offset or 0, format, {})
        game = game_of(image)
        offset, hit = locate(game, self.offset, self.address, self.asset)
        if hit is None and format is None:
            hit = scanned_at(game, offset)
        known = hit if hit and format in (None, hit.format) else None
        return Found(image.data, offset, known.format if known else format, (known and known.options) or {})
