"""Holds a clip's pictures until all have been seen, since its levels and its palette depend on every one."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import Image

from retropack.graphics.zx_screen import HEIGHT, PALETTE, WIDTH, Pixels, to_pixels
from retropack.spectrum import colours, sam_screen
from retropack.spectrum.animation import Reading
from retropack.spectrum.convert import Converter

FULL_RANGE = (0, 255)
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
        native = sam_screen.COLOURS if self.reading.mode_4 else PALETTE
        levels = self._levels(set(np.ravel(native).tolist()))
        palette: tuple[int, ...] = ()
        if self.reading.mode_4 and beside_screens:  # raw screens bring no palette
            palette = sam_screen.START_UP_PALETTE
        elif self.reading.mode_4 and self.reading.mono:
            palette = sam_screen.BLACK_AND_WHITE
        elif self.reading.mode_4:
            counts = np.zeros(colours.KEYS, np.int64)
            for picture in self._pictures(numbers[:: -(-len(numbers) // SAMPLES)], levels):
                counts += np.bincount(colours.keys_of(picture).ravel(), minlength=colours.KEYS)
            palette = sam_screen.choose_palette(counts)
        return palette, map(Converter(self.reading, palette).convert, self._pictures(numbers, levels))

    def _levels(self, native: set[int]) -> tuple[int, int]:
        """The values that become black and white. A clip that has only the machine's `native` values keeps them."""
        if self.reading.levels is not None:
            return self.reading.levels
        used = np.flatnonzero(self.histogram).tolist()
        if native.issuperset(used):
            return FULL_RANGE
        running = self.histogram.cumsum()
        low, high = np.searchsorted(running, running[-1] * np.array([OUTLIERS, 1 - OUTLIERS])).tolist()
        if high - low < NARROWEST:  # the outliers are all that there is to see
            low, high = used[0], used[-1]
        return (low, high) if NARROWEST <= high - low < WIDE_ENOUGH else FULL_RANGE

    def _pictures(self, numbers: list[int], levels: tuple[int, int]) -> Iterator[Pixels]:
        """Stretched, and centred on the background, which also shows through transparency: 192 rows of 256 RGB."""
        low, high = levels
        curve = np.clip((510 * (np.arange(256) - low) // (high - low) + 1) // 2, 0, 255).tolist()
        for number in numbers:
            offset, (width, height) = self.places[number]
            self.store.seek(offset)
            picture = Image.frombytes("RGBA", (width, height), self.store.read(4 * width * height))
            if levels != FULL_RANGE:
                picture = picture.convert("LA").convert("RGBA") if self.reading.mono else picture
                picture = picture.point([*curve * 3, *range(256)])
            canvas = Image.new("RGB", (WIDTH, HEIGHT), self.reading.background or 0)
            canvas.paste(picture, ((WIDTH - width) // 2, (HEIGHT - height) // 2), picture)
            yield np.asarray(canvas)
