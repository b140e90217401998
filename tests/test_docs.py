"""The manual's commands, run as written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import art
import gba
import numpy as np
import pytest
from PIL import Image
from support import ROOT, apply_patch, judge_program, run

import retropack
from retropack.cli import COMMANDS, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_tutorial(here):
    (here / "examples").symlink_to(ROOT / "examples")
    for language, text in blocks("docs/tutorial.md"):
        if language == "toml":
            manifest = Path("mod/retropack.toml")
            manifest.write_text(manifest.read_text().replace("".join(text.splitlines(keepends=True)[:-1]), text))
            assert text in manifest.read_text()
            continue
        for program, *arguments in map(shlex.split, text.splitlines()):
            if program == "retropack":
                run(*arguments)
            else:
                subprocess.run([sys.executable, *arguments], check=True)
    old, new = Path("example.gba").read_bytes(), Path("hack.gba").read_bytes()
    assert apply_patch(Path("hack.bps").read_bytes(), old) == new
    assert "more than" in run("build", "mod", "-o", "other.gba", status=1).err
    painted = np.array(Image.open("mod/previews/00124C.png"))[:160, :240] >> 3
    assert np.array_equal(gba.screen_after(new) >> 3, painted)
    assert not np.array_equal(gba.screen_after(old) >> 3, painted)


def test_the_makefile_rule(here):
    (here / "Makefile").write_text(next(text for language, text in blocks("docs/cli.md") if language == "make"))
    (here / "hero.png").write_bytes(retropack.to_png(art.gba_tiles(), "gba4", palette=art.palette()))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run([judge_program("make"), "hero.h"], env=os.environ | {"PATH": path}, check=True)
    packed = bytes(int(number, 16) for number in re.findall(r"0x\w\w", (here / "hero.c").read_text()))
    assert retropack.decompress(packed) == art.gba_tiles()


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_python_examples(page):
    examples = [text for language, text in blocks(page) if language == "python"]
    assert examples
    exec("\n".join(examples), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_flags_and_values_are_accepted(page):
    for language, text in blocks(page):
        for line in text.replace("\\\n", "").splitlines() if language in ("sh", "make") else ():
            program, *arguments = shlex.split(line, comments=True) or [""]
            if program == "retropack":
                name, *arguments = arguments
                assert name in COMMANDS
                cli.get_command(None, name).make_context(name, arguments)


def test_the_reference_names_everything_public():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in retropack.__all__ if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
