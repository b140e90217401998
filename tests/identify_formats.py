"""Formats of the kinds that games have, beyond the seeded family. None is claimed to be any game's exactly."""

LITERAL = '{ bits = "1 [vvvvvvvv]" }'
LOW = 'flags = { first = "low" }'


def _text(settings, *tokens):
    return "\n".join(["version = 1", *settings, "tokens = [", *(f"  {token}," for token in tokens), "]", ""])


def _copy(bits, length, distance="d + 1", key="distance"):
    return f'{{ bits = "{bits}", length = {length!r}, {key} = {distance!r} }}'


def _ring(bits, length, start):
    return _copy(bits, length, f"d - {start}", "position")


def _token(bits, keys=""):
    return f'{{ bits = "{bits}"{keys and ", "}{keys} }}'


FORMATS = {
    "small ring": _text(
        ['header = "packed:le2"', LOW, "fill = 0"], LITERAL, _ring("0 [dddddddd lllllDDD]", "l + 3", 2014)
    ),
    "ring of bits": _text(
        ['header = "size:le2"', "fill = 32"], _token("1 vvvvvvvv"), _ring("0 dddddddd llll", "l + 2", 239)
    ),
    "two sizes": _text(
        ['header = "size:be2 packed:be2+4"', LOW, "fill = 32"], LITERAL, _ring("0 [lllllldd dddddddd]", "l + 1", 960)
    ),
    "absolute": _text(['header = "size:le2"'], LITERAL, _ring("0 [dddddddd DDDDDDDD llllllll]", "l + 4", 0)),
    "falling lengths": _text(
        [],
        LITERAL,
        _copy("00 [dddddddd] ll", "l + 2", "256 - d"),
        _token("01 [xxxxx000 xxxxxxxx 00000000]", "end = true"),
        _copy("01 [ddddd000 dddddddd llllllll]", "l + 9", "8192 - d"),
        _copy("01 [dddddlll dddddddd]", "10 - l", "8192 - d"),
    ),
    "near and far": _text(
        ['header = "size:le2"', LOW, "fill = 0"],
        LITERAL,
        _copy("00 [dddddddd] ll", "l + 2", "256 - d"),
        _copy("01 [dddddddd DDDlllll]", "l + 3"),
    ),
    "three sizes": _text(
        ['header = "11 size:le3"'],
        _token("0 [vvvvvvvv]"),
        _copy("1 [0000llll lllldddd dddddddd]", "l + 17"),
        _copy("1 [0001llll llllllll lllldddd dddddddd]", "l + 273"),
        _copy("1 [lllldddd dddddddd]", "l + 1"),
    ),
    "repeats": _text(
        ['header = "83 packed:le4+9 size:le4"', LOW],
        LITERAL,
        _token("0 [llllllll 11110000 vvvvvvvv]", 'length = "l + 19"'),
        _token("0 [vvvvvvvv 1111llll]", 'length = "l + 3"'),
        _copy("0 [dddddddd llllDDDD]", "l + 3", "d"),
    ),
    "no flags": _text(
        ['header = "size:be2"'],
        _token("[0lllllll] [vvvvvvvv]*", 'length = "l + 1"'),
        _copy("[1llllddd dddddddd]", "l + 3"),
    ),
    "commands": _text(
        ['header = "packed:le2"'],
        _ring("[0llllldd dddddddd]", "l + 2", 991),
        _token("[100lllll] [vvvvvvvv]*", 'length = "l"'),
        _token("[110lllll vvvvvvvv]", 'length = "l + 2"'),
        _token("[111lllll]", 'length = "l + 2", value = 0'),
    ),
    "long commands": _text(
        [],
        _token("[00000000]", "end = true"),
        _token("[000lllll] [vvvvvvvv]*", 'length = "l"'),
        _token("[001lllll llllllll] [vvvvvvvv]*", 'length = "l"'),
        _token("[0100llll vvvvvvvv]", 'length = "l + 4"'),
        _copy("[1llddddd dddddddd]", "l + 4", "d"),
    ),
    "run lengths": _text(
        [],
        _token("[11111111]", "end = true"),
        _token("[0lllllll] [vvvvvvvv]*", 'length = "l + 1"'),
        _token("[1lllllll vvvvvvvv]", 'length = "l + 2"'),
    ),
    "end by length": _text(
        [LOW],
        _token("0 [vvvvvvvv]"),
        _token("1 [xxxxxxxx xxxx0000]", "end = true"),
        _copy("1 [dddddddd ddddllll]", "l + 1"),
    ),
    "table of lengths": _text(
        ['header = "size:le2"'], LITERAL, _copy("0 [dddddddd llllDDDD]", [*range(3, 15), 16, 24, 48, 96], "d")
    ),
    "table in bits": _text(
        [],
        _token("1 000 0000000000", "end = true"),
        _token("0 vvvvvvvv"),
        _copy("1 lll dddddddddd", [2, 3, 4, 5, 6, 8, 16, 32], "d"),
    ),
    "prefix codes": _text(
        ['header = "size:be2"'],
        _token("0 vvvvvvvv"),
        _copy("100 dddddddd", 2),
        _copy("101 ddddddddd", 3),
        _copy("110 dddddddddd", 4),
        _copy("111 llllllll dddddddddddd", "l + 1"),
    ),
    "words": _text(
        ['header = "size:le4"', "unit = 2", "flags = { bytes = 2 }"],
        _token("0 [vvvvvvvv vvvvvvvv]"),
        _copy("1 [dddddddd lllllDDD]", "l + 2", "d"),
    ),
}
