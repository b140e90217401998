"""The project's own example data, drawn by formula."""

import math
import struct


def tile_pixels(number: int, size: int = 8) -> list[int]:
    """One of a family of ringed and bevelled tiles in colours 0-15, row by row."""
    middle = (size - 1) / 2
    pixels = []
    for y in range(size):
        for x in range(size):
            radius = math.hypot(x - middle, y - middle) if number & 1 else max(abs(x - middle), abs(y - middle))
            inside = radius < size * (0.25 + number % 3 / 8)
            pixels.append(1 + (number * 5 + int(radius) + (x + y > size)) % 15 if inside else number // 8 % 4)
    return pixels


def tile_bank(count: int = 64) -> bytes:
    """16x16 tiles of a byte a pixel, as Micro Machines keeps them."""
    return bytes(pixel for number in range(count) for pixel in tile_pixels(number, 16))


def gba_tiles(count: int = 64) -> bytes:
    """8x8 tiles at 4 bits a pixel, the left pixel in the low nibble."""
    pixels = [pixel for number in range(count) for pixel in tile_pixels(number)]
    return bytes(left | right << 4 for left, right in zip(pixels[::2], pixels[1::2], strict=True))


def snes_tiles(count: int = 64) -> bytes:
    """The same tiles in four planes: two interleaved by row, then the other two."""
    return bytes(
        sum((pixels[8 * y + x] >> plane & 1) << 7 - x for x in range(8))
        for pixels in map(tile_pixels, range(count))
        for pair in (0, 2)
        for y in range(8)
        for plane in (pair, pair + 1)
    )


def palette(count: int = 16) -> bytes:
    """Distinct BGR555 colours: a night sky, then a sweep of hues."""
    colours = [0x2042]
    for k in range(1, count):
        red, green, blue = (round(17 + 14 * math.cos(k / 2.5 + third * 2.1)) for third in range(3))
        colours.append(red | green << 5 | blue - k // 16 % 4 << 10)
    return struct.pack(f"<{count}H", *colours)


def tilemap(width: int = 32, height: int = 28) -> bytes:
    """SNES tilemap words: a sky, a banner of consecutive tiles, and mirrored hills."""
    cells = []
    for y in range(height):
        for x in range(width):
            side = min(x, width - 1 - x)
            horizon = height - 8 - round(3 * math.sin(side / 3))
            if 3 <= y < 6 and 10 <= x < 22:
                cells.append(0x2000 | 1 << 10 | 16 + (y - 3) * 12 + x - 10)
            elif y >= horizon:
                cells.append((x != side) << 14 | 2 << 10 | min(y - horizon, 3) + 1)
            else:
                cells.append(0)
    return struct.pack(f"<{len(cells)}H", *cells)


def spectrum_screen(frame: int) -> bytes:
    """A ball that rolls over a coloured floor."""
    screen = bytearray(6144) + bytes([0x47] * 640 + [0x0E] * 128)
    centre = 40 + 6 * frame
    for y in range(128, 160):
        for x in range(centre - 16, centre + 16):
            if math.hypot(x - centre + 0.5, y - 143.5) < 16:
                screen[(y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2 | x % 256 >> 3] |= 128 >> (x & 7)
    screen[6144 + 20 * 32 + centre // 8 % 32] = 0x56
    return bytes(screen)
