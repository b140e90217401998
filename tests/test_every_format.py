"""The checks that every registered format must pass."""

import json
import mmap
import random
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from cases import CASES, SAMPLES, patterned
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, or_skip, shared_files, targets

import retropack
from retropack.codecs import named

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
FORMATS = {format.name: format for format in retropack.formats()}
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)


def check_round_trip(case, data):
    raw, packed, reading = case.pack(data)
    stream = retropack.read(packed, case.format, **reading)
    assert (type(packed), type(stream.data)) == (bytes, bytes)
    assert (stream.data, stream.format, stream.warnings) == (raw, case.format, ())
    assert 0 <= len(packed) - stream.packed_size < 4
    return stream


def test_every_format_and_goal_has_a_case():
    wanted = {(name, goal) for name, format in FORMATS.items() for goal in format.goals if goal != "fast"}
    assert wanted <= {(case.format, case.goal) for case in CASES}


@every_case
@pytest.mark.parametrize("sample", SAMPLES)
def test_round_trip(case, sample):
    check_round_trip(case, SAMPLES[sample])
    check_round_trip(case._replace(goal="fast"), SAMPLES[sample])


@every_case
@pytest.mark.parametrize("path", shared_files("corpus/hard/*"))
def test_hard_inputs(case, path):
    check_round_trip(case, path.read_bytes())


@every_case
@given(data=st.binary(max_size=200) | st.builds(patterned, st.randoms(use_true_random=True), st.integers(0, 1200)))
def test_any_input_comes_back(case, data):
    check_round_trip(case, data)


@every_case
@pytest.mark.parametrize("sample", ["empty", "patterned", "tiles"])
def test_every_truncation_is_refused(case, sample):
    _, packed, reading = case.pack(SAMPLES[sample])
    for size in range(retropack.read(packed, case.format, **reading).packed_size):
        with pytest.raises(retropack.DataError, match=f"^{case.format}: .*0x") as caught:
            retropack.read(packed[:size], case.format, **reading)
        assert caught.value.offset <= size


@every_case
@pytest.mark.parametrize("offset", [0, 1, 6, 4099])
def test_offsets_and_trailing_bytes(case, offset):
    _, packed, reading = case.pack(SAMPLES["patterned"])
    alone = retropack.read(packed, case.format, **reading)
    rng = random.Random(offset)
    for tail in (b"", b"\xff" * 40, rng.randbytes(40)):
        image = rng.randbytes(offset) + packed[: alone.packed_size] + tail
        assert retropack.read(image, case.format, offset=offset, **reading) == alone


@every_case
def test_damage_gives_an_error_or_the_same_answer_with_tokens(case):
    """Listing tokens takes other paths through the decoders, which must agree with the quick ones."""
    _, packed, reading = case.pack(SAMPLES["patterned"])
    rng = random.Random(3)
    for _ in range(200):
        damaged = bytearray(packed)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(rng.choice([min(12, len(packed)), len(packed)]))] = rng.randrange(256)
        try:
            stream = retropack.read(damaged, case.format, **reading)
        except retropack.Error:
            with pytest.raises(retropack.Error):
                retropack.info(damaged, case.format, **reading)
        else:
            facts = retropack.info(damaged, case.format, **reading)
            assert (facts["size"], facts["packed_size"]) == (len(stream.data), stream.packed_size)
            assert stream.packed_size <= len(damaged)


@every_case
def test_tokens_lie_in_the_stream(case):
    raw, packed, reading = case.pack(SAMPLES["patterned"])
    facts = retropack.info(b"pad" + packed, case.format, 3, tokens=True, **reading)
    assert json.loads(json.dumps(facts)) == facts
    assert any(token["length"] for token in facts["tokens"])
    for token in facts["tokens"]:
        assert 3 <= token["offset"] < 3 + facts["packed_size"]
        assert token["position"] + token["length"] <= len(raw)


@every_case
def test_same_bytes_from_any_buffer_on_any_thread(case, tmp_path):
    raw, writing, reading = case.prepare(SAMPLES["tiles"])
    buffers = [
        raw,
        bytearray(raw),
        memoryview(raw),
        array("H", raw),
        memoryview(bytes(b for b in raw for _ in "ab"))[::2],
    ]
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(lambda data: retropack.compress(data, case.format, case.goal, **writing), buffers))
    assert len(results) == 1
    (tmp_path / "packed").write_bytes(results.pop())
    with (
        (tmp_path / "packed").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        assert retropack.decompress(mapped, case.format, **reading) == raw


@every_case
def test_an_error_passes_out_of_an_open_mmap(case):
    _, packed, reading = case.pack(SAMPLES["tiles"])
    with pytest.raises(retropack.DataError), mmap.mmap(-1, len(packed) - 5) as mapped:
        mapped.write(packed[:-5])
        retropack.read(mapped, case.format, **reading)


@pytest.mark.parametrize("name", FORMATS)
def test_oversized_input_is_refused_with_the_excess(name):
    with pytest.raises(retropack.LimitError, match=f"^{name}: .* 2 over") as caught:
        retropack.compress(bytes(FORMATS[name].max_size + 2), name)
    assert caught.value.excess == 2


@pytest.mark.parametrize("case", [case for case in CASES if case.minimum], ids=lambda case: case.id)
def test_minimal_against_brute_force(case):
    rng = random.Random(4)
    for size in [*range(1, 50), *rng.choices(range(50, 120), k=20), 330]:
        raw, writing, reading = case.prepare(patterned(rng, size))
        packed = retropack.compress(raw, case.format, **writing)
        assert retropack.read(packed, case.format, **reading).packed_size == case.minimum(raw, **writing), raw.hex()


@pytest.mark.parametrize("path", shared_files(*(f"vectors/{name}/*.bin" for name in FORMATS)))
def test_vectors(path):
    name, *variants, _ = path.name.split(".")
    options = {"version": 1} if variants == ["v1"] else {}
    raw = retropack.decompress(path.read_bytes(), path.parent.name, **options)
    assert raw == path.with_name(f"{name}.raw").read_bytes()


@pytest.mark.parametrize("path", shared_files(*(f"vectors/{name}/invalid/*.bin" for name in FORMATS)))
def test_invalid_vectors(path):
    with pytest.raises(retropack.Error, match="0x"):
        retropack.decompress(path.read_bytes(), path.parents[1].name)


SIZE_TARGETS = [
    pytest.param(row, id=f"{row['format']}-{row['file'].split('/')[-1]}-{row['options']}")
    for row in targets("sizes.tsv")
    if row["format"] in FORMATS
]


@pytest.mark.parametrize("row", or_skip(SIZE_TARGETS))
def test_size_targets(row):
    raw = (SHARED / row["file"]).read_bytes()
    options = json.loads(row["options"])
    packed = retropack.compress(raw, row["format"], **options)
    assert retropack.decompress(packed, row["format"], **named(row["format"]).only("read", options)) == raw
    assert len(packed) == int(row["target"]) if row["kind"] == "exact" else len(packed) <= int(row["target"])
