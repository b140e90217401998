"""The options of `animate`: their choices, their checks, and what they come to."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import SupportsFloat, SupportsIndex, TypeAlias, TypeVar

from retropack.codecs import zx_delta
from retropack.core.errors import OptionError
from retropack.core.numbers import as_integer
from retropack.spectrum.animation import SAM_SCREEN_SIZE, SCREEN_ADDRESS, SCREEN_SIZE, Settings
from retropack.spectrum.machines import MACHINES, SMALLEST, SMALLEST_BANKED

T = TypeVar("T")
Rate: TypeAlias = SupportsFloat | str

DIALECTS = (*zx_delta.DIALECTS, "code")
MODES = ("single", "double", "interlace")
STAGES = ("tape", "ram")
SCALES = ("fit", "fill", "crop", "stretch")
PATTERNS = ("bayer", "noise", "dots", "lines", "checker")
TAPES = (".tap", ".tzx", ".sna")
LONGEST_LABEL = 40


def refusal(message: str) -> OptionError:
    """An error in which each <name> is an option, spelled as a keyword in Python and as a flag in a shell."""
    return OptionError.naming(lambda spell: re.sub(r"<(\w+)>", lambda found: spell(found[1]), message))


def choice(name: str, value: object, choices: Iterable[T]) -> T:
    for known in choices:
        if str(known) == str(value).lower():
            return known
    raise refusal(f"<{name}> must be {' or '.join(map(repr, choices))}, not {value!r}")


def number(name: str, value: object, least: int, most: int) -> int:
    found = as_integer(value)
    if found is None or not least <= found <= most:
        raise refusal(f"<{name}> must be a whole number from {least:,} to {most:,}, not {value!r}")
    return found


def rate(name: str, value: Rate | None) -> Fraction | None:
    try:
        if value is None or 0.01 <= float(value) <= 50:
            return None if value is None else Fraction(str(value))
    except (ValueError, TypeError):
        pass
    raise refusal(f"<{name}> must be a number from 0.01 to 50, not {value!r}")


def levels(value: str | Sequence[SupportsIndex]) -> tuple[int, int] | None:
    if isinstance(value, str) and value.lower() in ("auto", "off"):
        return None if value.lower() == "auto" else (0, 255)
    found = _numbers(value, ranges=False)
    if len(found) != 2 or not 0 <= found[0] < found[1] <= 255:
        raise refusal(f"<levels> must be auto, off, or two rising numbers from 0 to 255 such as 16,120, not {value!r}")
    return found[0], found[1]


def colour(value: str | Sequence[SupportsIndex] | None) -> tuple[int, int, int] | None:
    if value is None:
        return None
    from PIL import ImageColor

    found = _numbers(value, ranges=False)
    if isinstance(value, str) and len(found) != 3:
        try:
            found = list(ImageColor.getrgb(re.sub("(?i)^(?=[0-9a-f]{6}$)", "#", value.strip())))
        except ValueError:
            found = []
    if len(found) != 3 or not all(0 <= channel <= 255 for channel in found):
        raise refusal(f"<background> must be a colour such as white, #0000D7 or 0,0,215, not {value!r}")
    return found[0], found[1], found[2]


def label(value: str) -> str:
    if not isinstance(value, str) or not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", value) or len(value) > LONGEST_LABEL:
        raise refusal(
            f"<label> must be up to {LONGEST_LABEL} letters, digits and _, with no digit first, not {value!r}"
        )
    return value


def _numbers(value: object, ranges: bool) -> list[int]:
    """From a sequence, or from text such as "1,3,8-15". Empty if it is neither."""
    if not isinstance(value, str):
        items = [as_integer(item) for item in value] if isinstance(value, Iterable) else [None]
        return [] if None in items else [item for item in items if item is not None]
    found: list[int] = []
    for part in value.split(","):
        if not (match := re.fullmatch(r" *([0-9]{1,3}) *(?:- *([0-9]{1,3}) *)?", part)):
            return []
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            return []
        found += range(first, last + 1) if ranges or not match[2] else (first, last)
    return found


def with_machine(settings: Settings, machine: object) -> Settings:
    """Left out, it is the smallest that has what the settings need. It may fix the screen."""
    two_screens = settings.mode != "single"
    if machine is None:
        machine = (SMALLEST_BANKED if two_screens or settings.music else SMALLEST).name
    settings = settings._replace(machine=choice("machine", machine, MACHINES))
    if two_screens and not settings.target.banks:
        raise refusal(f"<mode> {settings.mode} needs the two screens of <machine> {SMALLEST_BANKED.name}")
    if settings.target.mode_4:
        if (settings.frame_size, settings.screen_address) not in (
            (SCREEN_SIZE, SCREEN_ADDRESS),
            (SAM_SCREEN_SIZE, SCREEN_ADDRESS),
        ):
            raise refusal(f"<machine> {settings.machine} sets <frame_size> and <screen_address> itself")
        if settings.second_stage:
            raise refusal(f"the {settings.target.title}'s player has no <second_stage>")
        return settings._replace(frame_size=SAM_SCREEN_SIZE, screen_address=0)
    return settings


def with_banks(settings: Settings, banks: str | Iterable[SupportsIndex] | None) -> Settings:
    """For a binary: the banks or pages that it may fill. Left out, they are all that the machine has to spare."""
    machine = settings.target
    usual_screen = (settings.frame_size, settings.screen_address) == (SCREEN_SIZE, SCREEN_ADDRESS)
    spare = machine.pages or ((0, *machine.banks, 7) if machine.banks and usual_screen else ())
    if not spare and (banks is not None or settings.mode != "single"):
        raise refusal(f"<banks> and <mode> need the usual screen, and <machine> {SMALLEST_BANKED.name} or a larger one")
    chosen = spare if banks is None else tuple(dict.fromkeys(_numbers(banks, ranges=True)))
    if banks is not None and not (chosen and set(chosen) <= set(spare)):
        kind = "pages" if machine.pages else "banks"
        raise refusal(f"<banks> must list some of the {kind} {', '.join(map(str, sorted(spare)))}, not {banks!r}")
    if machine.mode_4 and chosen != tuple(range(chosen[0], chosen[0] + len(chosen))):
        raise refusal(f"on the {machine.title}, <banks> must be one run of pages, such as 4-15")
    return settings._replace(banks=chosen)


def check_tape(settings: Settings, suffix: str) -> None:
    machine = settings.target
    if not machine.player:
        raise refusal(f"the {machine.title} gets a binary; name the output NAME.bin")
    if suffix == ".sna" and not machine.snapshots:
        raise refusal(
            f"a .sna file cannot hold the memory of the {machine.title}; name the output NAME.tap or NAME.tzx"
        )
    if (settings.frame_size, settings.screen_address) != (SCREEN_SIZE, SCREEN_ADDRESS):
        raise refusal("<frame_size> and <screen_address> are for a binary; a tape uses the usual screen")


def check_binary(settings: Settings) -> None:
    size, address = settings.frame_size, settings.screen_address
    if settings.second_stage == "tape":
        raise refusal("<second_stage> tape is for tapes")
    if size % 256 or address % 256 or address + size > 0x10000:
        raise refusal("<frame_size> and <screen_address> must be multiples of 256, and fit in 64K together")
    if settings.dialect == "printed" and not 6144 <= size <= SCREEN_SIZE:
        raise refusal("the printed dialect draws frames of 6,144 to 6,912 bytes; use another")


def check_binary_name(name: str) -> None:
    """Assemblers differ on escapes in strings, so the name must need none."""
    if not name.isprintable() or '"' in name or "\\" in name:
        raise OptionError("the binary's name goes into the assembler source: leave out quotes, \\ and control codes")
