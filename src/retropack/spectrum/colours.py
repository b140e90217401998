"""How far apart colours look, and how well each mix of two colours stands in for a third.

Distances are taken in Björn Ottosson's Oklab, with his corrected lightness, in which middle grey lies in the middle.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retropack.graphics.zx_screen import PALETTE

Floats: TypeAlias = NDArray[np.float64]
Keys: TypeAlias = NDArray[np.intp]

TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
TO_LAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
HUE_WEIGHT = 1.5  # against lightness; without it, a palette of few and strong colours gives mostly greys
GREY = 0.05 * HUE_WEIGHT  # a colour with less chroma than this has no hue to speak of
NEAR_HUE = 0.72  # one of the Spectrum's hues may stand in for those within this share of the way to its neighbours
# The Spectrum's colours are so strong that most real ones are nearer to grey. So for it, chroma is measured on a curve
# that rises steeply at first and levels out towards MOST_CHROMA, half of which it reaches at HALF_CHROMA.
MOST_CHROMA, HALF_CHROMA = 0.55, 0.2
FOREIGN = 0.05  # the error added to a pixel that gets a hue which only others in its cell have
GRAIN = 1 / 8  # what the contrast within a dither counts for, against its error in colour
SHARES = 16  # steps of a dither from one colour to the other
UNIT = 1 << 16  # errors are kept as whole numbers of so many to the square of the distance from black to white

# A pixel is looked up by five bits of each channel. The Spectrum's own level, 215, stands for its step exactly.
STEP_OF = (np.arange(256) * 31 + 127) // 255
LEVEL_OF = np.where(np.arange(32) == STEP_OF[215], 215, np.arange(32) * 255 / 31)
KEYS = 1 << 15


def keys_of(pixels: NDArray[np.integer]) -> Keys:
    steps = (pixels.astype(np.uint16) * 31 + 127) // 255
    return np.asarray(steps[..., 0] << 10 | steps[..., 1] << 5 | steps[..., 2], np.intp)


def colours_of(keys: Keys) -> Floats:
    return np.asarray(LEVEL_OF[keys[:, None] >> np.array([10, 5, 0]) & 31])


def to_lab(rgb: ArrayLike) -> Floats:
    value = np.asarray(rgb) / 255
    linear = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    lab = np.cbrt(linear @ TO_CONES.T) @ TO_LAB.T
    k1, k2 = 0.206, 0.03
    scaled = lab[..., 0] * (1 + k1) / (1 + k2)
    lab[..., 0] = (scaled - k1 + np.sqrt((scaled - k1) ** 2 + 4 * k2 * scaled)) / 2
    lab[..., 1:] *= HUE_WEIGHT
    return np.asarray(lab)


def squared_distances(some: Floats, others: Floats) -> Floats:
    """From each of some colours, in rows, to each of the others."""
    products = np.einsum("ik,jk->ij", -2 * some, others)
    return np.asarray(np.abs(products + (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)))


def vivid(lab: Floats) -> Floats:
    """With the chroma on the Spectrum's curve."""
    gain = MOST_CHROMA / (np.hypot(lab[:, 1], lab[:, 2]) + HALF_CHROMA)
    return np.column_stack((lab[:, 0], lab[:, 1:] * gain[:, None]))


def spectrum_hues(lab: Floats) -> NDArray[np.uint8]:
    """For each colour, a bit for each of the Spectrum's eight that may stand in for it. Black and white always may."""
    own = to_lab(PALETTE[9:15])
    angles = np.arctan2(own[:, 2], own[:, 1])
    order = angles.argsort()
    # The hue as a number from 0 to 6, at which the Spectrum's hues are whole numbers.
    wheel = np.append(angles[order], angles[order[0]] + 2 * np.pi)
    hue = np.interp((np.arctan2(lab[:, 2], lab[:, 1]) - wheel[0]) % (2 * np.pi) + wheel[0], wheel, range(7))
    near = np.abs((hue[:, None] - np.arange(6) + 3) % 6 - 3) <= NEAR_HUE
    coloured = np.hypot(lab[:, 1], lab[:, 2]) >= GREY
    return np.asarray(near @ (2 << order) * coloured | 0x81, np.uint8)


class Mixer:
    """Tables by key and by pair of colours: the error of the best mix, and that mix's share of the second colour.

    A row is worked out when its key first appears. Without `dither`, a mix is all of one colour or all of the other.
    `by_hue` is for the Spectrum's palette, whose colours are so strong that the nearest may be of a wrong hue.
    """

    def __init__(self, palette: ArrayLike, pairs: Sequence[tuple[int, int]], dither: bool, by_hue: bool) -> None:
        self.hue_bits = 1 << (np.transpose(pairs) & 7) if by_hue else None
        first, second = np.asarray(palette, float)[np.transpose(pairs)]
        self.steps = np.arange(0, SHARES + 1, 1 if dither else SHARES)
        share = self.steps[:, None] / SHARES
        self.mixes = to_lab(first + share[..., None] * (second - first)).reshape(-1, 3)
        self.mixes = vivid(self.mixes) if by_hue else self.mixes
        self.grain = GRAIN * share * (1 - share) * ((to_lab(first) - to_lab(second)) ** 2).sum(axis=1)
        self.known = np.zeros(KEYS, bool)
        self.errors = np.zeros((KEYS, len(pairs)), np.int32)
        self.shares = np.zeros((KEYS, len(pairs)), np.uint8)
        self.hues = np.zeros(KEYS, np.uint8)

    def learn(self, keys: Keys) -> Keys:
        """Fill in the rows of these keys, and return those that were new."""
        new = np.unique(keys[~self.known[keys]])
        for at in range(0, len(new), 256):
            some = new[at : at + 256]
            lab = to_lab(colours_of(some))
            distances = squared_distances(lab if self.hue_bits is None else vivid(lab), self.mixes)
            distances = distances.reshape(len(some), *self.grain.shape)
            self.shares[some] = self.steps[distances.argmin(axis=1)]
            if self.hue_bits is not None:
                self.hues[some] = spectrum_hues(lab)
                first, second = FOREIGN * (self.hue_bits[:, None, None] & self.hues[some, None, None] == 0)
                distances += first + (second - first) * self.steps[:, None] / SHARES
            self.errors[some] = np.rint(UNIT * (distances + self.grain).min(axis=1))
        self.known[new] = True
        return new
