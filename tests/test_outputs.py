"""No command loses a file: not through a link, not as a stale part, and not when it is told to stop."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import art
import pytest
from images import gba_image
from support import files_in, run

import retropack

TILES = art.gba_tiles()
ROM, (OFFSET,) = gba_image([retropack.compress(TILES, "lz10")])
REPLACE = ("replace", "a.gba", "new", "--offset", OFFSET)


@pytest.fixture
def inputs(here):
    Path("a.gba").write_bytes(ROM)
    Path("new").write_bytes(bytes(len(TILES)))
    retropack.extract("a.gba", "mod")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    "command", [(*REPLACE, "-o"), (*REPLACE, "--patch"), ("build", "mod", "-o"), ("scan", "a.gba", "--html")]
)
def test_no_output_reaches_an_input_through_a_link(here, inputs, link, command):
    name = "out.bps" if "--patch" in command else "out"
    link("a.gba", name)
    before = files_in(here)
    assert "is an input" in run(*command, name, status=2).err
    assert files_in(here) == before


def test_two_outputs_are_never_one_file(here, inputs):
    Path("b.bps").symlink_to("b.gba")
    assert "different names" in run(*REPLACE, "-o", "b.gba", "--patch", "b.bps", status=2).err
    assert not Path("b.gba").exists()


@pytest.mark.parametrize("command", [REPLACE, ("build", "mod")])
def test_a_name_that_ends_in_a_slash_is_never_a_file(inputs, command):
    assert "names a folder" in run(*command, "-o", "out/", status=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize("way", ["library", "command"])
def test_only_a_real_part_of_a_series_is_stale(here, way):
    def write(raw):
        Path("raw").write_bytes(raw)
        if way == "library":
            return retropack.write_series(raw, "level0")
        return run("compress", "-f", "micro-machines", "--series", "raw", "-o", "level0")

    write(TILES * 40)
    assert Path("level1").exists()
    Path("level2").write_text("My notes on level 2.\n")
    write(TILES)
    assert sorted(files_in(here)) == ["level0", "level2", "raw"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_between_two_files_leaves_everything_as_it_was(here, inputs, name):
    before = files_in(here)
    program = f"""
import pathlib, signal, retropack
write = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda *arguments: (write(*arguments), signal.raise_signal(signal.{name}))
retropack.extract("a.gba", "other")
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -getattr(signal, name)
    assert files_in(here) == before
    assert not Path("other").exists()
