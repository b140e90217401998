"""The types of bytes and tables. Compiled, a kernel sees them as typed views; interpreted, as the objects they are."""

from array import array
from mmap import ACCESS_COPY, mmap
from typing import TYPE_CHECKING, Protocol, TypeAlias, cast

from retropack.core.errors import OptionError


class _HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _NumpyArray(Protocol):
    """numpy declares its buffer to type checkers only from Python 3.12 on."""

    @property
    def __array_interface__(self) -> object: ...


# What users may pass: bytes, an mmap, an array, a numpy array and so on.
Buffer: TypeAlias = _HasBuffer | _NumpyArray
# What the code works on, once `as_view` has seen to it that the items are bytes in a row.
Bytes: TypeAlias = bytes | bytearray | memoryview

if TYPE_CHECKING:
    Ints: TypeAlias = array[int]
else:
    Ints = array

_INT, _UINT16, _UINT64 = (array(code, (0,)) for code in "iHQ")


def as_view(data: object, what: str = "the input") -> memoryview:
    """Any buffer as bytes in a row, without a copy unless it has gaps."""
    try:
        view = memoryview(data)  # type: ignore[arg-type]
    except TypeError:
        raise OptionError(f"{what} must be bytes or another buffer, not {type(data).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def ints(count: int) -> Ints:
    """Zeros, for `int[::1]`."""
    return _INT * count


def lazy_ints(count: int) -> Ints:
    """The same, but a huge table gets its memory as it is used, so that threads can share the work of clearing it."""
    if count < 1 << 23:
        return ints(count)
    return cast(Ints, memoryview(mmap(-1, count * _INT.itemsize, access=ACCESS_COPY)).cast("i"))


def uint16s(count: int) -> Ints:
    """Zeros, for `uint16_t[::1]`."""
    return _UINT16 * count


def uint64s(count: int) -> Ints:
    """Zeros, for `uint64_t[::1]`."""
    return _UINT64 * count
