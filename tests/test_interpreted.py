"""Without a compiler, the same source gives the same bytes and the same errors."""

import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cases import CASES, SAMPLES
from support import ROOT

import retropack

SCRIPT = """
import pickle, sys, retropack
assert not retropack.COMPILED
def outcome(name, *args, **options):
    try:
        return getattr(retropack, name)(*args, **options)
    except retropack.Error as error:
        return str(error)
calls = pickle.load(sys.stdin.buffer)
pickle.dump([outcome(name, *args, **options) for name, args, options in calls], sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def plain_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    shutil.copytree(
        Path(retropack.__file__).parent, folder / "retropack", ignore=shutil.ignore_patterns("*.so", "*.pyd")
    )
    return folder


def outcome(name, *args, **options):
    try:
        return getattr(retropack, name)(*args, **options)
    except retropack.Error as error:
        return str(error)


def test_the_manuals_example_format(plain_copy):
    example = (ROOT / "docs/extending.md").read_text("utf-8").split("```")[1].removeprefix("python")
    checks = """
import retropack
raw = b"A rose is a rose is a rose, and so on. " * 9
packed = CODEC.encode(raw, "smallest")
assert CODEC.decode(packed, 0, None) == (raw, len(packed), ())
# It has LZ10's tokens, and a header that is two bytes shorter.
assert len(packed) + 2 == len(retropack.compress(raw, "lz10", vram_safe=False, pad=False))
"""
    subprocess.run([sys.executable, "-c", example + checks], cwd=plain_copy, check=True)


def test_a_reversed_copy_of_the_first_bytes_stays_in_its_buffer(plain_copy):
    """Only the interpreter checks these reads."""
    raw = b"\1\2\3\4" + b"ABCDEFGH" + b"\4\3\2\1" + bytes(40)
    script = f"import retropack; print(retropack.compress({raw!r}, 'micro-machines').hex())"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=plain_copy, text=True)
    assert bytes.fromhex(found) == retropack.compress(raw, "micro-machines")


def test_this_build_is_compiled():
    assert retropack.COMPILED


@pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_interpreted_kernels_agree(plain_copy, case):
    rng = random.Random(1)
    calls = []
    for sample in ("patterned",) if case.options.get("shared_table") else ("empty", "zeros", "patterned"):
        raw, writing, reading = case.prepare(SAMPLES[sample][:600])
        packed = retropack.compress(raw, case.format, case.goal, **writing)
        calls += [("compress", (raw, case.format, case.goal), writing), ("read", (packed, case.format), reading)]
        calls += [("info", (packed, case.format), {"tokens": True, **reading})]
        for _ in range(30):
            damaged = bytearray(packed[: rng.choice([len(packed), rng.randint(1, len(packed))])])
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
            calls.append(("read", (damaged, case.format), reading))
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        input=pickle.dumps(calls),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(plain_copy)},
    )
    assert done.returncode == 0, done.stderr.decode()
    assert b"retropack is not compiled" in done.stderr
    assert pickle.loads(done.stdout) == [outcome(name, *args, **options) for name, args, options in calls]
