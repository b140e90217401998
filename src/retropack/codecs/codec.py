"""How a format declares itself: all that the rest of retropack may know about it."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from retropack.codecs.options import Option, Options, Value, checked
from retropack.core.buffers import Bytes
from retropack.core.errors import OptionError

GOALS = ("smallest", "fast", "original")

# The raw bytes, the offset just past the stream, and warnings.
Decoded: TypeAlias = tuple[bytes, int, tuple[str, ...]]
# A report that can be written as JSON.
Facts: TypeAlias = dict[str, Any]

# A probe's verdicts on a place: no stream; it might decode; it is convincing if a pointer or a neighbouring stream
# vouches for it; it is convincing alone.
NO, POSSIBLE, TIDY, EVIDENT = range(4)


class Stream(NamedTuple):
    """One unpacked stream. `packed_size` is what the decoder consumed, without trailing alignment."""

    data: bytes
    packed_size: int
    format: str
    warnings: tuple[str, ...] = ()


class Format(NamedTuple):
    """What users may know of a format. `max_size` is the most raw bytes that one stream holds."""

    name: str
    summary: str
    max_size: int
    goals: tuple[str, ...] = ("smallest", "fast")
    options: tuple[Option, ...] = ()


class Probe(NamedTuple):
    """How `scan` finds a format's streams. A verdict is only a first look, and `scan` unpacks whatever passes it.

    judge(data, offset, **reading) gives the verdict on one place.
    sift(data, step, least) gives (offset, verdict), in order, for each multiple of `step` whose verdict is `least` or
    better. Its time must stay in proportion to the data. A format with no signature has no `sift`. Formats with a
    magic may share one, which then runs once.
    """

    judge: Callable[..., int]
    sift: Callable[[Bytes, int, int], list[tuple[int, int]]] | None = None
    readings: Sequence[Options] = ({},)  # the reading options to try, such as each byte order
    everywhere: bool = False  # it belongs to no one console, so it is looked for in every image
    relatives: bool = False  # no signature, and the formats that share its sift often read the same stream


class Codec:
    """A format with its code. Each of the first four functions gets the options of its use as keywords.

    decode(src, offset, trace) -> Decoded
    encode(raw, goal) -> bytes
    describe(src, offset, stream, trace) -> the format's own facts for `info`; gets "read" and "info" options
    caution(raw, packed) -> what the machine will get wrong about the stream, or None
    successor(src, offset, goal) -> the writing options that a stream implies for one that takes its place
    originals(src, offset, raw) -> the sets of writing options with which the goal "original" may give this stream,
        likeliest first; gets the reading options. Without it, `matching` tries the successor's options
    extent(size, packed_size) -> the reading options that say where a stream ends, if it does not say so itself
    """

    def __init__(
        self,
        format: Format,
        *,
        suffix: str,
        decode: Callable[..., Decoded],
        encode: Callable[..., bytes],
        describe: Callable[..., Facts] | None = None,
        caution: Callable[..., str | None] | None = None,
        successor: Callable[[Bytes, int, str], Options] = lambda src, offset, goal: {},
        originals: Callable[..., Iterable[Options]] | None = None,
        extent: Callable[[int, int], Options] = lambda size, packed_size: {},
        magic: tuple[bytes, ...] = (),
        prefixes: tuple[bytes, ...] = (),
        alignment: int = 1,
        probe: Probe | None = None,
        variants: Sequence[Options] = ({},),
        behind: tuple[str, ...] = (),
    ) -> None:
        self.format = format
        self.name = format.name
        self.suffix = suffix
        self.decode = decode
        self.encode = encode
        self.describe = describe
        self.caution = caution
        self.successor = successor
        self.originals = originals
        self.extent = extent
        self.magic = magic  # the first bytes of a header that name this format
        self.prefixes = prefixes  # words that some files put before the header
        self.alignment = alignment  # the usual routine needs a stream to start at a multiple of this
        self.probe = probe
        self.variants = variants  # the writing options that `compare` tries
        self.behind = behind  # for a filter, the formats that `compare` tries on its output
        self.defaults: dict[str, dict[str, Value]] = {
            use: {option.name: option.default for option in format.options if use in option.uses}
            for use in ("read", "write", "info")
        }

    def header_at(self, src: Bytes, offset: int) -> int:
        """Where the stream itself starts, after any prefix."""
        for prefix in self.prefixes:
            if src[offset : offset + len(prefix)] == prefix:
                return offset + len(prefix)
        return offset

    def is_named_at(self, src: Bytes, offset: int) -> bool:
        at = self.header_at(src, offset)
        return any(src[at : at + len(magic)] == magic for magic in self.magic)

    def settle(self, use: str, given: Options) -> dict[str, Value]:
        """Check the options given for one use, and fill in the defaults."""
        settled = self.defaults[use]
        if given:
            self.refuse_unknown(given, use)
            settled = settled.copy()
            for option in self.format.options:
                if option.name in given:
                    settled[option.name] = checked(option, given[option.name])
        return settled

    def refuse_unknown(self, given: Options, *uses: str) -> None:
        known = dict.fromkeys(name for use in uses for name in self.defaults[use])
        if unknown := given.keys() - known.keys():
            doing = " or ".join("packing" if use == "write" else "unpacking" for use in uses)
            raise OptionError.naming(
                lambda spell: (
                    f"{spell(min(unknown))} is no option for {doing}; "
                    f"the options are: {', '.join(map(spell, known)) or 'none'}"
                )
            )

    def only(self, use: str, given: Options) -> dict[str, Value]:
        """Those of the given options that belong to one use."""
        return {name: value for name, value in given.items() if name in self.defaults[use]}


def deferred(module: str, name: str) -> Callable[..., Any]:
    """A function of `codecs.MODULE`, imported at its first call. Loading every kernel would slow each start-up."""
    function = None

    def call(*args: object, **options: Value) -> object:
        nonlocal function
        function = function or getattr(importlib.import_module(f"{__package__}.{module}"), name)
        return function(*args, **options)

    return call
