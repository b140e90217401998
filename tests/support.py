"""What tests share: the outside material, the judges, and a way to run the command line."""

import csv
import importlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
NO_SHARED = "../shared, with the vectors and the corpus, is absent"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=NO_SHARED)


def or_skip(cases):
    """Parameters drawn from ../shared, or one that skips with the reason."""
    if SHARED.is_dir():
        assert cases
        return cases
    return [pytest.param(None, marks=pytest.mark.skip(reason=NO_SHARED))]


def shared_files(*patterns):
    paths = [path for pattern in patterns for path in sorted(SHARED.glob(pattern))]
    return or_skip([pytest.param(path, id=path.name) for path in paths])


def targets(name):
    if not SHARED.is_dir():
        return []
    with (SHARED / "targets" / name).open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def frames_of(name):
    data = (SHARED / f"corpus/spectrum/{name}.frames").read_bytes()
    return [data[at : at + 6912] for at in range(0, len(data), 6912)]


def _missing(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the judge {name} is not installed")


def judge(module):
    """Import an independent judge. Its absence skips the test, except in CI."""
    try:
        return importlib.import_module(module)
    except (ImportError, OSError):
        _missing(module)


def judge_program(name):
    return shutil.which(name) or _missing(name)


def apply_patch(patch, source):
    """With ips-util or python-bps-continued."""
    if patch.startswith(b"PATCH"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "patch").write_bytes(patch)
            return bytes(judge("ips_util").Patch.load(str(Path(folder, "patch"))).apply(source))
    operations = list(judge("bps.io").read_bps(io.BytesIO(patch)))
    target = bytearray(operations[0].targetSize)
    judge("bps.apply").apply_to_bytearrays(operations, source, target)
    return bytes(target)


def run(*args, status=0, stdin=None, **options):
    """Run the command line in a process of its own. Returns it with `out` and `err` as text."""
    command = [sys.executable, "-m", "retropack", *map(str, args)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    done.out = done.stdout.decode(errors="replace")
    done.err = done.stderr.decode(errors="replace")
    assert "Traceback" not in done.err, done.err
    assert done.returncode == status, done.err
    return done


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
