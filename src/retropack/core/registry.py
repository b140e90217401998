"""A table of formats, consoles or games, each imported when it is first asked for."""

import importlib
from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """`homes` gives, for each name, "module:attribute" within `package`. So start-up does not grow with the table."""

    def __init__(self, package: str, homes: dict[str, str]) -> None:
        self._package = package
        self._homes = homes
        self.loaded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self.loaded:
            module, _, attribute = self._homes[name].partition(":")
            self.loaded[name] = getattr(importlib.import_module(f"{self._package}.{module}"), attribute)
        return self.loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)
