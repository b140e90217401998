"""Holds a clip's pictures until all have been seen, since its levels and its palette depend on every one."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import Image

from retropack.graphics.zx_screen import HEIGHT, NORMAL, NORMAL_LEVELS, PALETTE, WIDTH, Pixels, to_pixels
from retropack.spectrum import colours, sam_screen
from retropack.spectrum.animation import Reading
from retropack.spectrum.convert import Converter

UNCHANGED = list(range(256))
WIDE_ENOUGH = 192  # a clip whose levels span this much is left alone
NARROWEST = 8  # and so is one that spans less, which is flat but for noise
SAMPLES = 200  # pictures at most from which a palette is chosen
OUTLIERS = 0.002  # the share of the values that may be clipped at each end


class Reel:
    """`store` is a temporary file: a long clip would take over a gigabyte of memory."""

    def __init__(self, store: IO[bytes], reading: Reading) -> None:
        self.store = store
        self.reading = reading
        self.places: list[tuple[int, tuple[int, int]]] = []
        self.histogram = np.zeros(256, np.int64)

    def add(self, picture: Image.Image) -> int:
        """Keep an RGBA picture, and return its number."""
        self.places.append((self.store.tell(), picture.size))
        self.store.write(picture.tobytes())
        if self.reading.levels is None:
            counts = (picture.convert("L") if self.reading.mono else picture).histogram(picture.getchannel("A"))
            self.histogram += np.reshape(counts[:768], (-1, 256)).sum(axis=0)
        return len(self.places) - 1

    def add_screen(self, screen: bytes) -> int:
        return self.add(Image.fromarray(np.array(PALETTE, np.uint8)[to_pixels(screen)]).convert("RGBA"))

    def develop(self, numbers: list[int], beside_screens: bool) -> tuple[tuple[int, ...], Iterator[tuple[bytes, ...]]]:
        """The SAM Coupé's palette, if that is the machine, and the screens of these pictures."""
        curve = self._curve()
        palette: tuple[int, ...] = ()
        if self.reading.mode_4 and beside_screens:  # raw screens bring no palette
            palette = sam_screen.START_UP_PALETTE
        elif self.reading.mode_4 and self.reading.mono:
            palette = sam_screen.BLACK_AND_WHITE
        elif self.reading.mode_4:
            counts = np.zeros(colours.KEYS, np.int64)
            for picture in self._pictures(numbers[:: -(-len(numbers) // SAMPLES)], curve):
                counts += np.bincount(colours.keys_of(picture).ravel(), minlength=colours.KEYS)
            palette = sam_screen.choose_palette(counts)
        return palette, map(Converter(self.reading, palette).convert, self._pictures(numbers, curve))

    def _curve(self) -> list[int]:
        """What each value of a channel becomes. A clip that has only the machine's own values is not stretched."""
        if self.reading.levels is not None:
            return _stretching(*self.reading.levels)
        used = np.flatnonzero(self.histogram).tolist()
        native = sam_screen.COLOURS if self.reading.mode_4 else PALETTE
        if np.isin(used, native).all():
            return UNCHANGED
        greys = [value for value in used if 0 < value < 255]
        if not self.reading.mode_4 and used[0] == 0 and len(greys) == 1 and greys[0] in NORMAL_LEVELS:
            return [NORMAL if value == greys[0] else value for value in UNCHANGED]  # recorded from an emulator
        running = self.histogram.cumsum()
        low, high = np.searchsorted(running, running[-1] * np.array([OUTLIERS, 1 - OUTLIERS])).tolist()
        if high - low < NARROWEST:  # the outliers are all that there is to see
            low, high = used[0], used[-1]
        return _stretching(low, high) if NARROWEST <= high - low < WIDE_ENOUGH else UNCHANGED

    def _pictures(self, numbers: list[int], curve: list[int]) -> Iterator[Pixels]:
        """Stretched, and centred on the background, which also shows through transparency: 192 rows of 256 RGB."""
        for number in numbers:
            offset, (width, height) = self.places[number]
            self.store.seek(offset)
            picture = Image.frombytes("RGBA", (width, height), self.store.read(4 * width * height))
            if curve != UNCHANGED:
                picture = picture.convert("LA").convert("RGBA") if self.reading.mono else picture
                picture = picture.point([*curve * 3, *range(256)])
            canvas = Image.new("RGB", (WIDTH, HEIGHT), self.reading.background or 0)
            canvas.paste(picture, ((WIDTH - width) // 2, (HEIGHT - height) // 2), picture)
            yield np.asarray(canvas)


def _stretching(low: int, high: int) -> list[int]:
    """The curve that makes `low` black and `high` white."""
    return [min(255, max(0, (510 * (value - low) // (high - low) + 1) // 2)) for value in range(256)]
