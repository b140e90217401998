"""Random private formats, and trials of `identify` on them. The benchmark runs many more than the tests do."""

import random
import time
from functools import partial
from itertools import takewhile
from typing import NamedTuple
from unittest import mock

from described_support import Damaged, Plain

import retropack
from retropack.codecs import CODECS, RAW, described
from retropack.identifying import known

HEADERS = ["size:le2", "size:be2", "size:le4", "size:be4", "size:le3", "packed:le2+2", "packed:be2"]
HEADERS += ["size:le2 packed:le2", "packed:be4+8 size:be4"]


def random_description(rng):
    """Flags in words or in one stream of bits; a copy of one or two bytes, perhaps with an extra length byte."""
    in_bits = rng.random() < 0.25
    width = 1 if in_bits else rng.choice([1, 1, 1, 2, 2, 4])
    flags = [
        f"bytes = {width}",
        f'endian = "{rng.choice(["little", "big"])}"',
        f'first = "{rng.choice(["high", "low"])}"',
    ]
    flags += ['refill = "early"'] * (not in_bits and rng.random() < 0.2)
    literal, copy = rng.sample("01", 2)
    size = rng.randint(10, 18) if in_bits else rng.choice([8, 16, 16, 16])
    count = rng.randint(2, 4) if size < 13 else rng.randint(3, 6 if in_bits else 8)
    parts = ["l" * count, "d" * (size - count)]
    rng.shuffle(parts)
    code = "".join(parts)
    if size == 16 and not in_bits:
        low = "d" * 8
        rest = rng.choice(["l" * count + "D" * (8 - count), "D" * (8 - count) + "l" * count])
        code = rng.choice([rest + low, low + rest])
    count = 1 << size - count
    ring = rng.random() < 0.35
    least = rng.choice([1, 2, 2, 3, 3, 3]) if size > 8 else rng.choice([1, 2])
    has_end = rng.random() < 0.35
    if ring:
        operand = f'position = "d - {rng.choice([0, count - 18, count - 16, rng.randrange(count)]) % count}"'
    else:
        operand = f'distance = "{rng.choice(["d + 1", "d + 1", "d", f"{count} - d"])}"'

    def token(bits, *keys):
        groups = bits if in_bits else " ".join(f"[{bits[at : at + 8]}]" for at in range(0, len(bits), 8))
        return "{ " + ", ".join([f'bits = "{literal if "v" in bits else copy} {groups}"', *keys]) + " }"

    tokens = [token("v" * 8)]
    if has_end:
        tokens.append(token(code.lower().replace("d", "0").replace("l", rng.choice("0x")), "end = true"))
    if rng.random() < 0.35:
        escape = rng.choice("01")
        longest = least + 2 ** code.count("l") - (escape == "1")
        base = rng.choice([longest, longest, 1, least])
        tokens.append(token(code.replace("l", escape) + "l" * 8, f'length = "l + {base}"', operand))
    tokens.append(token(code, f'length = "l + {least}"', operand))
    lines = ["version = 1", f"flags = {{ {', '.join(flags)} }}"]
    if not has_end:
        lines.append(f'header = "{rng.choice(HEADERS[:5] + HEADERS[7:] if in_bits else HEADERS)}"')
    if ring or rng.random() < 0.15:
        lines.append(f"fill = {rng.choice([0, 0, 32, 255])}")
    return "\n".join([*lines, "tokens = [", *(f"  {each}," for each in tokens), "]", ""])


def piece_of(rng, files, least, most):
    data = rng.choice([file for file in files if len(file) >= least])
    size = rng.randint(least, min(most, len(data)))
    start = rng.choice([0, rng.randrange(len(data) - size + 1)])
    return data[start : start + size]


def background(files, size, seed=0):
    """An image without the stream: noise, padding, and other data both packed and not.

    That data is the files with their byte values exchanged, but for 00 and FF, so that no dump has a second source.
    """
    rng = random.Random(seed)
    exchange = bytes([0, *rng.sample(range(1, 255), 254), 255])
    parts = []
    while sum(map(len, parts)) < size:
        other = piece_of(rng, files, 512, 16384).translate(exchange)
        packed = retropack.compress(other, rng.choice(["yaz0", "okumura", "prs"]), "fast")
        parts += [
            rng.randbytes(rng.randrange(40000)),
            packed,
            bytes([rng.choice([0, 255])]) * rng.randrange(8000),
            other,
        ]
    return b"".join(parts)[:size]


def junk(rng):
    return rng.choice([b"", bytes(rng.randrange(1, 600)), rng.randbytes(rng.randrange(1, 600))])


class Case(NamedTuple):
    text: str
    image: bytes
    offset: int
    dump: bytes
    first: int
    raw: bytes
    new: bytes


def make_case(seed, files, image, text=None, sizes=(1000, 16000)):
    """A random description's stream is packed greedily, and that of a given one minimally."""
    rng = random.Random(seed)
    is_greedy = text is None
    text = text or random_description(rng)
    raw = b""
    while len(set(raw)) < 4:
        raw = piece_of(rng, files, *sizes)
    if is_greedy:
        stream = Plain(text).greedy(raw, seed % 4 > 0, seed % 5 > 0)
    else:
        raw = raw[: len(raw) & -2]
        stream = described.from_text("", text.encode()).encode(raw, "smallest")
    before, after = (junk(rng), junk(rng)) if rng.random() < 0.7 else (b"", b"")
    margins = [rng.choice([rng.randbytes(32), rng.randbytes(32), bytes(32), b"\xff" * 32]) for _ in range(2)]
    offset = rng.randrange(32, len(image) - len(stream) - 32) & -4
    image = image[: offset - 32] + margins[0] + stream + margins[1] + image[offset + len(stream) + 32 :]
    new = piece_of(rng, files, 1000, 6000) + bytes(700) + piece_of(rng, files, 1000, 3000)
    return Case(text, image, offset, before + raw + after, len(before), raw, new[: len(new) & -2])


def vector_case(path, image):
    """The stream beside a description. The new data is the old with its halves exchanged and some bytes changed."""
    stream, raw = (path.with_suffix(suffix).read_bytes() for suffix in (".bin", ".raw"))
    rng = random.Random(path.stem)
    offset = rng.randrange(32, len(image) - len(stream) - 32) & -4
    image = image[: offset - 32] + rng.randbytes(32) + stream + rng.randbytes(32) + image[offset + len(stream) + 32 :]
    half = len(raw) // 4 * 2
    new = raw[half:] + rng.randbytes(40) + bytes(700) + raw[:half]
    return Case(path.read_text(), image, offset, rng.randbytes(100) + raw + rng.randbytes(100), 100, raw, new)


def without_names():
    """Within this context, `identify` knows of no packed format and must write a description."""
    return mock.patch.object(known, "CODECS", {RAW: CODECS[RAW]})


def trial(case):
    """The verdict and the CPU seconds. A result is "wrong" if it is not the stream, or does not unpack to the data.

    It is "unusable" if it cannot pack new data so that the true description reads it.
    """
    start = time.process_time()
    found = retropack.identify(case.image, case.dump)
    seconds = time.process_time() - start
    if not found:
        return "not found", seconds
    best = found[0]
    if best.description is None:
        raw = retropack.decompress(case.image, best.format, best.offset, **best.options)
        pack = partial(retropack.compress, case.new, best.format)
    else:
        raw = Plain(best.description).decode(case.image, best.offset, best.options.get("size"))
        pack = partial(described.from_text("", best.description.encode()).encode, case.new, "smallest")
    fixed = takewhile(lambda item: not isinstance(item[0], str), Plain(case.text).header)
    if not 0 <= best.offset - case.offset <= len(list(fixed)) or raw != case.raw:
        return "wrong", seconds
    try:
        # As `replace` would, it leaves the first bytes of a signature where they are.
        packed = case.image[case.offset : best.offset] + pack()
        return "recovered" if Plain(case.text).decode(packed, 0, len(case.new)) == case.new else "unusable", seconds
    except (Damaged, retropack.Error):
        return "unusable", seconds
