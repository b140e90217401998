"""What programs written for the first release rely on. tests/golden/surface-1.json came from that release."""

import importlib
import inspect
import json
import shutil

import click
import ds
import pytest
from support import ROOT

import retropack
from retropack.cli import main

SURFACE = json.loads((ROOT / "tests/golden/surface-1.json").read_text("utf-8"))


def key_paths(value):
    """Each key of some JSON, after the keys that lead to it."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each)}
    if isinstance(value, dict):
        return set(value) | {f"{key}.{path}" for key, each in value.items() for path in key_paths(each)}
    return set()


def test_every_public_name_is_still_there():
    assert set(SURFACE["names"]) <= set(retropack.__all__)


@pytest.mark.parametrize("name", SURFACE["calls"])
def test_a_call_takes_its_old_arguments(name):
    def spelt(parameter):
        return str(parameter.replace(annotation=parameter.empty))

    parameters = inspect.signature(getattr(retropack, name)).parameters.values()
    positional = [spelt(each) for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    old_positional, old_others = (part.split() for part in SURFACE["calls"][name])
    assert positional[: len(old_positional)] == old_positional
    assert set(old_others) <= set(map(spelt, parameters))
    added = [each for each in parameters if spelt(each) not in old_positional + old_others]
    assert all(each.default is not each.empty for each in added)


@pytest.mark.parametrize("name", SURFACE["records"])
def test_a_record_begins_with_its_old_fields(name):
    old = SURFACE["records"][name].split()
    assert list(getattr(retropack, name)._fields[: len(old)]) == old


@pytest.mark.parametrize("name", SURFACE["flags"])
def test_a_command_has_its_old_flags(name, monkeypatch):
    command = importlib.import_module(f"retropack.cli.{name}").command
    monkeypatch.setattr(command, "params", list(command.params))  # parsing adds the formats' flags to it
    context = command.make_context(name, [], resilient_parsing=True)
    options = [each for each in command.get_params(context) if isinstance(each, click.Option)]
    assert set(SURFACE["flags"][name].split()) <= {flag for each in options for flag in each.opts + each.secondary_opts}


@pytest.mark.parametrize("line", SURFACE["json"])
def test_a_report_has_its_old_keys(line, here, capsys):
    shutil.copytree(ROOT / "tests/golden/folder-1", here, dirs_exist_ok=True)
    (here / "blank.scr").write_bytes(bytes(6912))
    (here / "tile.bin").write_bytes(bytes(32))
    with pytest.raises(SystemExit, match="0"):
        main([*line.split(), "--json"])
    assert set(SURFACE["json"][line].split()) <= key_paths(json.loads(capsys.readouterr().out))


def test_hits_can_still_be_kept_in_a_set():
    hits = retropack.scan(ds.narc([b"Some text.", retropack.compress(bytes(64), "lz10")]))
    assert any(hit.options for hit in hits)
    assert len({*hits, *hits}) == len(hits) == 2
