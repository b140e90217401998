"""What the rest of retropack may know of a game. The defaults describe a game of which nothing is known."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from retropack.codecs.codec import Stream
from retropack.platforms.image import Image
from retropack.records.assets import Contents
from retropack.records.hits import Hit


class Rewrite(NamedTuple):
    """New bytes for a pointer or a table entry."""

    at: int
    data: bytes
    warning: str | None = None


class Game:
    """Offsets are those of the image's `data`, so they include any copier header."""

    title = ""
    formats: tuple[str, ...] = ()  # those of its streams
    complete = False  # its tables name every stream, so whatever else a scan turns up is noise

    def __init__(self, image: Image) -> None:
        self.image = image

    # What it holds.

    @classmethod
    def recognises(cls, image: Image) -> bool:
        """Whether the image is this game, or a hack of it that keeps its tables."""
        return False

    @classmethod
    def names(cls) -> Collection[str]:
        """The names in its catalogue, in small letters."""
        return ()

    @classmethod
    def name_by_content(cls, image: Image, hit: Hit) -> str | None:
        """The catalogue's name for a stream in some other image, such as another region's release."""
        return None

    def streams(self) -> list[Hit]:
        """The catalogue's streams wherever its tables now say that they are, and whatever a hack has added there."""
        return []

    def contents(self, hits: Sequence[Hit]) -> Contents:
        """The assets and scenes that it knows, given the streams that are in the image. The rest is guessed."""
        return Contents()

    # Its rules on changing a stream.

    def formats_for(self, old: Hit) -> Sequence[str]:
        """The formats that it can be told to read a stream in. The first wins a tie."""
        return (old.format,)

    def slot_size(self, old: Hit) -> int:
        """How many bytes are the stream's own, which may be more than it takes now."""
        return old.packed_size

    def reserved(self) -> Iterable[range]:
        """Bytes that it is known to use, besides its streams. They are never taken for padding."""
        return ()

    def spare(self) -> Iterable[range]:
        """Bytes that it is known not to use, though they may not look like padding."""
        return ()

    def neighbours(self, old: Hit) -> Sequence[Hit]:
        """The streams of its region, itself among them, that may be moved to make room for it.

        All their pointers must be known, and the game must be able to read them from any byte of the region.
        """
        return ()

    def region_for(self, old: Hit) -> range:
        """Where a stream may be moved to."""
        return self.image.in_file([self.image.platform.reach(old.offset - self.image.start)])[0]

    def next_place(self, format: str, offset: int) -> int:
        """The first offset from this one on at which it can read a stream."""
        return offset

    def rewrites(self, old: Hit, target: int, new: Stream) -> Iterable[Rewrite]:
        """What makes `old.pointers` lead to the new stream at `target`. Those that stay the same may be among them."""
        platform = self.image.platform
        for at in old.pointers if platform.pointer_size else ():
            pointer = bytes(self.image.data[at : at + platform.pointer_size])
            guessed = platform.short_pointers and target != old.offset
            warning = f"the pointer at 0x{at:X} is a guess, and the game may have others; try the result"
            yield Rewrite(at, platform.pointer(pointer, target - self.image.start), warning if guessed else None)
