"""ZX0 beyond the shared suite: the search against a plain one, the window's edge, and what is refused."""

import csv
import random
import tracemalloc
from math import inf

import pytest
from cases import patterned
from spectrum_support import rolling
from support import SHARED, needs_shared, shared_files

import retropack


def gamma(number):
    return 2 * number.bit_length() - 1


def unpruned_size(raw):
    """Every distance at every position, each with its latest path that ends in a copy and in literals."""
    best = [-1] + [inf] * len(raw)
    copies = {1: (-1, 0)}  # by distance: bits, end
    literals = {}
    matched = [0] * (len(raw) + 1)
    for end in range(1, len(raw) + 1):
        for distance in range(1, max(2, end)):
            if distance < end and raw[end - 1] == raw[end - 1 - distance]:
                matched[distance] += 1
                new = 8 + gamma((distance + 127) // 128)
                bits = min((best[end - n] + new + gamma(n - 1) for n in range(2, matched[distance] + 1)), default=inf)
                if distance in literals:
                    bits = min(bits, literals[distance][0] + 1 + gamma(end - literals[distance][1]))
                if bits < inf:
                    copies[distance] = bits, end
            else:
                matched[distance] = 0
                before, start = copies.get(distance, (inf, 0))
                bits = before + 1 + gamma(end - start) + 8 * (end - start)
                literals[distance] = bits, end
            best[end] = min(best[end], bits)
    return (best[-1] + 18 + 7) // 8


def test_pruning_loses_nothing_on_small_inputs():
    rng = random.Random(7)
    for _ in range(120):
        size = rng.randint(1, 220)
        raw = patterned(rng, size) if rng.random() < 0.5 else bytes(rng.choices(range(rng.randint(2, 12)), k=size))
        assert len(retropack.compress(raw, "zx0")) <= unpruned_size(raw), raw.hex()


@pytest.mark.parametrize(
    ("raw", "version", "stream"),
    [
        (b"A", 2, "d541 5560"),
        (b"A", 1, "c041 0020"),
    ],
)
def test_streams_worked_out_from_the_rules(raw, version, stream):
    assert retropack.compress(raw, "zx0", version=version) == bytes.fromhex(stream)
    assert retropack.decompress(bytes.fromhex(stream), "zx0", version=version) == raw


@pytest.mark.parametrize("goal", ["smallest", "fast"])
def test_the_window_ends_at_32640(goal):
    noise = random.Random(8).randbytes(32641)
    near, far = (retropack.compress(noise[:size] + noise[:2000], "zx0", goal) for size in (32640, 32641))
    assert len(near) < 32700 < 34600 < len(far)
    assert retropack.decompress(near, "zx0") == noise[:32640] + noise[:2000]
    assert retropack.decompress(far, "zx0") == noise + noise[:2000]


@pytest.mark.parametrize("goal", ["smallest", "fast"])
def test_inputs_longer_than_the_window(goal):
    raw = b"".join(rolling(12)) + patterned(random.Random(9), 20000)
    packed = retropack.compress(raw, "zx0", goal)
    assert retropack.decompress(packed, "zx0") == raw
    assert len(packed) < len(raw) // 10


@pytest.mark.parametrize("path", shared_files("corpus/spectrum/stills/*"))
def test_fast_is_within_one_percent(path):
    raw = path.read_bytes()
    assert len(retropack.compress(raw, "zx0", "fast")) <= 1.01 * len(retropack.compress(raw, "zx0"))


@pytest.mark.skipif(not retropack.COMPILED, reason="too slow in the interpreter")
def test_memory_for_packing():
    raw = random.Random(10).randbytes(1 << 20)
    tracemalloc.start()
    retropack.compress(raw, "zx0", "fast")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * len(raw)


@needs_shared
def test_the_official_packers_modes():
    folder = SHARED / "vectors/zx0"
    for row in csv.DictReader((folder / "modes.tsv").read_text().splitlines(), delimiter="\t"):
        stem, flags = row["stream"].partition(".")[0], row["official_flags"]
        options = {"backwards": "-b" in flags, "version": 1 if "-c" in flags else 2}
        if "+" in flags:
            options["prefix"] = (folder / f"{stem}.{'suffix' if '-b' in flags else 'prefix'}").read_bytes()
        raw, theirs = (folder / f"{stem}.raw").read_bytes(), (folder / row["stream"]).read_bytes()
        assert retropack.decompress(theirs, "zx0", **options) == raw
        assert retropack.info(theirs, "zx0", **options)["gap"] == int(row["delta"])
        ours = retropack.compress(raw, "zx0", **options)
        assert len(ours) <= int(row["packed_bytes"]), row
        assert retropack.decompress(ours, "zx0", **options) == raw


@pytest.mark.parametrize("goal", ["smallest", "fast"])
@pytest.mark.parametrize("backwards", [False, True])
def test_any_prefix(goal, backwards):
    rng = random.Random(11)
    for size in [*range(6), 40000, *(rng.randrange(400) for _ in range(60))]:
        data = patterned(rng, size + rng.choice([1, 2, 3, 300]))
        options = {"backwards": backwards, "prefix": data[:size]}
        packed = retropack.compress(data[size:], "zx0", goal, **options)
        assert retropack.decompress(packed, "zx0", **options) == data[size:]
    noise = rng.randbytes(3000)
    packed = retropack.compress(noise, "zx0", goal, backwards=backwards, prefix=noise)
    assert len(packed) < 12
    with pytest.raises(retropack.DataError, match="reaches 3,000 back"):
        retropack.decompress(packed, "zx0", backwards=backwards)


def test_a_backward_stream_is_read_from_the_end():
    packed = retropack.compress(b"abcabcabd", "zx0", backwards=True)
    assert retropack.read(b"junk" + packed, "zx0", 4, backwards=True) == (b"abcabcabd", len(packed), "zx0", ())
    assert "starts only at 0x4" in retropack.read(b"junk" + packed, "zx0", backwards=True).warnings[0]
    with pytest.raises(retropack.DataError, match="counting back"):
        retropack.decompress(packed[2:], "zx0", backwards=True)


def test_the_wrong_version_is_refused():
    for version in (1, 2):
        with pytest.raises(retropack.DataError):
            retropack.decompress(retropack.compress(rolling(1)[0], "zx0", version=version), "zx0", version=3 - version)


def test_empty_input_has_no_stream():
    with pytest.raises(retropack.DataError, match="empty"):
        retropack.compress(b"", "zx0")


@pytest.mark.parametrize(
    ("stream", "error", "message"),
    [
        ("e041 fd", retropack.DataError, "reaches 2 back with only 1"),
        ("c041 00 60", retropack.DataError, "over 32,640"),
        ("8041" + "00" * 20, retropack.LimitError, "passes the limit"),
        ("00" * 20, retropack.LimitError, "passes the limit"),
    ],
)
def test_bad_streams(stream, error, message):
    with pytest.raises(error, match=message):
        retropack.decompress(bytes.fromhex(stream), "zx0", version=1)
