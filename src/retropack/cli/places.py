"""The flags that say where a stream is in a file."""

from typing import Any, NamedTuple

import click

from retropack.cli.params import F, number, stacked
from retropack.rom.image import KINDS, Image

image_option = click.option("--image", type=click.Choice(KINDS), help="The kind of ROM, if its header does not say.")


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
        click.option("--asset", metavar="NAME", help="The same, by the name of a Donkey Kong Country 3 asset."),
        image_option,
    )


class Place(NamedTuple):
    offset: int | None
    address: int | None
    asset: str | None
    image: str | None

    @classmethod
    def take(cls, flags: dict[str, Any]) -> "Place":
        return cls(*(flags.pop(name) for name in cls._fields))

    def resolve(self, data: bytes, format: str | None) -> tuple[int, str | None]:
        """The offset, and the format: the one given, or that of a DKC3 asset."""
        if self.address is None and self.asset is None and (format or not self.offset):
            return self.offset or 0, format
        from retropack.assets.scanning import locate

        offset, hit = locate(Image(data, self.image), self.offset, self.address, self.asset)
        return offset, format or (hit.format if hit else None)
