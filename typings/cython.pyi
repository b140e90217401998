"""What the kernels use of Cython's module, which has no types of its own. Only mypy reads this."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

_F = TypeVar("_F")

compiled: bool
nogil: AbstractContextManager[None]
gil: AbstractContextManager[None]

def boundscheck(enabled: bool) -> Callable[[_F], _F]: ...
def cdivision(enabled: bool) -> Callable[[_F], _F]: ...
def __getattr__(name: str) -> Any: ...  # C types, struct and declare
