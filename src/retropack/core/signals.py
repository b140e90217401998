"""Lets a process that is told to stop clean up first, as it does after Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

STOPPING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Stopped(BaseException):
    pass


@contextmanager
def unwinding() -> Iterator[None]:
    """Within this, SIGTERM and SIGHUP raise an exception. Once that has passed out of it, they end the process.

    A signal that the program handles or ignores itself is left alone.
    """
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second one must not break into the cleaning up
            raise _Stopped

    taken = []
    try:
        with suppress(ValueError):  # only the main thread may handle signals
            for number in STOPPING:
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, stop)
                    taken.append(number)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
