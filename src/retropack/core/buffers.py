"""The buffers that kernels work on. Compiled, they are typed views; interpreted, the objects themselves."""

from array import array
from typing import TYPE_CHECKING, TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview

if TYPE_CHECKING:
    Ints: TypeAlias = array[int]
else:
    Ints = array


def ints(count: int) -> Ints:
    """Zeros, for `int[::1]`."""
    return array("i", (0,)) * count


def uint16s(count: int) -> Ints:
    """Zeros, for `uint16_t[::1]`."""
    return array("H", (0,)) * count


def uint64s(count: int) -> Ints:
    """Zeros, for `uint64_t[::1]`."""
    return array("Q", (0,)) * count
