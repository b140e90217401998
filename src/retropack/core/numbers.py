"""Numbers as ROM hackers write them."""

import operator

from retropack.core.errors import OptionError


def parse_number(text: str) -> int:
    """31, 0x1F, $1F or 1Fh; a hex number may have a colon after its bank, as in $DC:FECD. Raises ValueError."""
    digits = text.strip().lower()
    if digits.startswith(("0x", "$")) or digits.endswith("h") or ":" in digits:
        bank, colon, rest = digits.removeprefix("$").removesuffix("h").partition(":")
        value = int(bank + rest.zfill(4) if colon else bank, 16)
    else:
        value = int(digits)
    if value < 0:
        raise ValueError(text)
    return value


def as_integer(value: object) -> int | None:
    """A value of any integer type, such as numpy's, as a plain int. None for anything else, True and False too."""
    try:
        return None if isinstance(value, bool) else operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        return None


def whole(what: str, value: object, least: int = 0) -> int:
    number = as_integer(value)
    if number is None or number < least:
        raise OptionError(f"the {what} must be a whole number from {least} up, not {value!r}")
    return number
