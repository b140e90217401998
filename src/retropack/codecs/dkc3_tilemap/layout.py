"""Names for the parts of a stream and of a tilemap's words."""

MAX_WORDS = 0x8000
HEADER_SIZE = 3
PRESET_FLAGS = 0xE0  # the header's bits that are set in the high byte of every word
TILE_MASK = 0x3FF
PALETTE, PRIORITY, HORIZONTAL_FLIP, VERTICAL_FLIP = 10, 13, 14, 15  # the lowest bit of each field in a word
SINGLE, EQUAL, RISING, FALLING = range(4)  # the tile commands
