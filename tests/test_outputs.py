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
from retropack.core.files import write_files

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


@pytest.fixture
def windows_rules(monkeypatch):
    """A read-only file can be neither deleted nor renamed onto, and one called busy cannot be touched at all."""
    replace, unlink = Path.replace, Path.unlink

    def refuse(*paths):
        if "busy" in [path.name for path in paths] or (paths[-1].exists() and not paths[-1].stat().st_mode & 0o200):
            raise PermissionError(13, "Access is denied", str(paths[0]))

    monkeypatch.setattr(Path, "replace", lambda path, target: refuse(path, target) or replace(path, target))
    monkeypatch.setattr(Path, "unlink", lambda path: refuse(path) or unlink(path))


@pytest.mark.parametrize("names", ["a", "ab"])
def test_read_only_and_open_files_on_windows(here, windows_rules, names):
    for name in (*names, "busy"):
        Path(name).write_bytes(b"old")
        Path(name).chmod(0o444)
    before = files_in(here)
    with pytest.raises(PermissionError, match="busy"):
        write_files({Path(name): b"new" for name in (*names, "busy")})
    assert files_in(here) == before
    write_files({Path(name): b"new" for name in names})
    assert files_in(here) == before | dict.fromkeys(names, b"new")
