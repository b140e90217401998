"""Hostile sizes and hostile surroundings: a quick refusal, no partial file and no traceback."""

import os
import random
import signal
import struct
import subprocess
import sys
import zlib

import art
import pytest
from support import files_in, run

import retropack

resource = pytest.importorskip("resource")
PACKED = retropack.compress(art.tile_bank(), "lz10")
COMMAND = [sys.executable, "-m", "retropack"]


def capped(limit, size):
    return {
        "preexec_fn": lambda: resource.setrlimit(limit, (size, size)),
        "env": os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"},
    }


@pytest.mark.parametrize(
    "stream",
    [
        "10ffffff0061",
        "11ffffff0061",
        "1100000000000004006100",
        "11000000ffffffff",
        "30ffffffff61",
        "24ffffff01c0000100000000",
        "81ffffff00",
        "59617a3007ffffff0000000000000000ff61",
        "59617a30ffffffff0000000000000000ff61",
        "5961793003ffffff0000001400000014ffffffff61",
        "4d494f3003ffffff0000001400000014ffffffff61",
    ],
)
def test_a_few_bytes_that_declare_a_huge_output(stream):
    done = run("decompress", "-", stdin=bytes.fromhex(stream), status=1, **capped(resource.RLIMIT_AS, 48 << 20))
    assert "input ends at" in done.err or "over the limit" in done.err


def test_a_huge_input_is_refused_unread(here):
    with (here / "huge").open("wb") as file:
        file.truncate(1 << 30)
    cap = capped(resource.RLIMIT_AS, 64 << 20)
    for command in (["compress", "-f", "lz10"], ["decompress"], ["scan"]):
        assert "1,073,741,824 bytes" in run(*command, "huge", "--json", status=1, **cap).err
    assert (
        "over the limit of 65,536"
        in run("compress", "-f", "micro-machines", "/dev/zero", "-o", "x", status=1, **cap).err
    )


def test_a_giant_picture(here):
    png = retropack.to_png(bytes(32), "gba4")
    header = b"IHDR" + struct.pack(">II", 60000, 60000) + png[24:29]
    (here / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    cap = capped(resource.RLIMIT_AS, 300 << 20)
    assert "60,000x60,000" in run("compress", "-f", "lz10", "--layout", "gba4", "a.png", status=1, **cap).err


def test_a_full_disk(here):
    (here / "out").write_bytes(b"precious")
    done = run("decompress", "-", "-o", "out", stdin=PACKED, status=1, **capped(resource.RLIMIT_FSIZE, 1000))
    assert done.err == "error: out: File too large\n"
    assert files_in(here) == {"out": b"precious"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /proc")
def test_a_full_device_and_an_unwritable_folder():
    assert (
        run("decompress", "-", "-o", "/dev/full", stdin=PACKED, status=1).err
        == "error: /dev/full: No space left on device\n"
    )
    assert run("decompress", "-", "-o", "/proc/out", stdin=PACKED, status=1).err.startswith("error: /proc/out: ")
    for arguments in (["decompress", "-"], ["formats"]):
        with open("/dev/full", "wb") as full:  # noqa: PTH123
            done = subprocess.run([*COMMAND, *arguments], input=PACKED, stdout=full, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
        assert b"No space left" in done.stderr


@pytest.mark.parametrize("arguments", [["decompress", "-"], ["info", "-", "--tokens"], ["formats", "--json"]])
def test_a_closed_pipe(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], input=PACKED, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_ctrl_c(here):
    (here / "a").write_bytes(random.Random(1).randbytes(1 << 20))
    os.mkfifo("pipe")
    process = subprocess.Popen(
        [*COMMAND, "compress", "-f", "lz10", "pipe", "a", "-o", "out"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (here / "pipe").open("wb"):  # this returns once the command is at work
        process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1].strip(), process.returncode) == (b"Aborted!", 1)
    assert list(files_in(here)) == ["a"]


def test_unpacking_imports_nothing_heavy():
    done = run("decompress", "-", stdin=PACKED, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert "click" in modules
    assert not modules & {"numpy", "PIL", "rich", "jinja2", "Cython", "cython", "concurrent.futures"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_scripts(shell):
    assert f"_RETROPACK_COMPLETE={shell}_complete" in run("completion", shell).out


def test_completion_knows_the_formats():
    words = {"_RETROPACK_COMPLETE": "bash_complete", "COMP_WORDS": "retropack compress -f dkc", "COMP_CWORD": "3"}
    assert run(env=os.environ | words).out.split() == ["plain,dkc3-tilemap", "plain,dkc-graphics"]
