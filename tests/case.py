"""One way to drive a format in the shared suite."""

from collections.abc import Callable
from typing import NamedTuple

import retropack
from retropack.codecs import named


def as_is(raw):
    return raw, {}


class Case(NamedTuple):
    format: str
    options: dict
    fit: Callable = as_is  # any bytes -> an input that the format takes, and options that depend on it
    minimum: Callable | None = None  # the brute-force size, where the format claims to be minimal
    goal: str = "smallest"

    @property
    def id(self):
        return "-".join([self.format, self.goal, *(f"{key}={value}" for key, value in self.options.items())])

    def prepare(self, data):
        """Return the raw input, the options for packing and those for reading."""
        codec = named(self.format)
        raw, extra = self.fit(data[: codec.format.max_size])
        options = self.options | extra
        return raw, codec.only("write", options), codec.only("read", options)

    def pack(self, data):
        raw, writing, reading = self.prepare(data)
        return raw, retropack.compress(raw, self.format, self.goal, **writing), reading
