"""The one family of errors, and the messages that several formats share."""

from collections.abc import Callable


class Error(ValueError):
    """Anything that retropack refuses. `format` names the format at work, if there was one."""

    format: str | None = None

    def __str__(self) -> str:
        return f"{self.format}: {self.args[0]}" if self.format else str(self.args[0])


class DataError(Error):
    """Truncated or damaged input. `offset` is where in the input, if the fault has a place."""

    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.offset = offset


class LimitError(Error):
    """More than the format, the machine or the slot holds. `excess` is by how many bytes, if known."""

    def __init__(self, message: str, excess: int | None = None) -> None:
        super().__init__(message)
        self.excess = excess


class OptionError(Error):
    """An unknown format, goal or option, or a value that an option does not take."""

    with_flags: str | None = None  # the message as the command line words it, if that differs

    @classmethod
    def naming(cls, message: Callable[[Callable[[str], str]], str]) -> "OptionError":
        """An error that names options. `message` is given the function that spells them, as keywords or as flags."""
        error = cls(message(str))
        error.with_flags = message(lambda name: "--" + name.replace("_", "-"))
        return error


class HardwareWarning(UserWarning):
    """The stream is valid, but the original machine will not reproduce all of the data."""


def truncated(offset: int, done: int, size: int | None = None) -> DataError:
    """The input ended at `offset` with `done` bytes unpacked, of `size` where the format declares one."""
    progress = f"{done:,} bytes and no end mark" if size is None else f"{done:,} of {size:,} bytes"
    return DataError(
        f"input ends at 0x{offset:X}, after {progress}; check the offset and that the file is whole", offset
    )


def cut_short(offset: int, part: str) -> DataError:
    return DataError(f"input ends at 0x{offset:X}, inside {part}; check the offset and that the file is whole", offset)


def damaged(offset: int, rule: str) -> DataError:
    return DataError(f"at 0x{offset:X}, {rule}; check the format and the offset", offset)


def before_start(offset: int, distance: int, done: int) -> DataError:
    return damaged(offset, f"a token reaches {distance:,} back with only {done:,} bytes unpacked")


def overflow(offset: int, limit: int) -> LimitError:
    return LimitError(
        f"at 0x{offset:X}, the output passes the limit of {limit:,} bytes; check the format and the offset"
    )


def too_large(what: str, size: int, limit: int, advice: str = "split it") -> LimitError:
    excess = size - limit
    return LimitError(f"{what} is {size:,} bytes, {excess:,} over the limit of {limit:,}; {advice}", excess)
