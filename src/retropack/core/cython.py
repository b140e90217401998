"""What the interpreter runs in place of Cython's own module; setup.py swaps the real one in to compile."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

F = TypeVar("F")

compiled = False
nogil = nullcontext()


def boundscheck(enabled: bool) -> Callable[[F], F]:
    """Turn index checks off, for a function that proves its own bounds."""
    return lambda function: function
