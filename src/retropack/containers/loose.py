"""Recognises the containers that come as files of their own, outside any console's image."""

from collections.abc import Mapping

from retropack.containers.container import Container, Member, Stored
from retropack.containers.narc import Narc
from retropack.containers.nitro import Nitro, is_archive, packing_of
from retropack.containers.nitro_graphics import is_graphics


class Single(Nitro):
    """A packed archive, or a picture. Its one member is the whole of it, and has the empty path."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.members = {"": Member(0, len(data))}

    def replaced(self, new: Mapping[str, Stored]) -> tuple[bytes, list[str]]:
        return new[""].data, []


def container_in(file: memoryview) -> Container | None:
    if is_archive(file):
        return Narc(file)
    raw = packing_of(file).raw
    return Single(file) if is_archive(raw) or is_graphics(raw) else None
