"""Making room in a full bank of Micro Machines."""

import random

import images
import pytest

import retropack
from retropack.games import game_of
from retropack.games.micro_machines import sms_catalogue
from retropack.platforms.image import Image
from retropack.rom.editor import Edit, Editor

FORMAT = "micro-machines"
LISTED = sms_catalogue.streams()
# Bank 14 has these four in one stretch, and two more in another.
STRETCH = ("turbo_wheels_tiles", "tanks_tiles", "four_by_four_tiles", "warriors_tiles")


def noisy(count, seed=0):
    return random.Random(seed).randbytes(count).ljust(6144, b"\0")


def raws(rom):
    return {hit.name: retropack.decompress(rom, FORMAT, hit.offset) for hit in retropack.scan(rom)}


@pytest.fixture(scope="module")
def rom():
    return images.micro_machines_image({name: noisy(2500, name) for name in STRETCH})


@pytest.mark.parametrize("head", [b"", bytes(512)])
def test_the_neighbours_move_and_nothing_else_changes(rom, head):
    new, change = retropack.replace(head + rom, noisy(5000), asset="tanks_tiles", relocate=True)
    assert "moved to make room" in change.warnings[-1]
    new = new[len(head) :]
    assert raws(new) == raws(rom) | {"tanks_tiles": noisy(5000)}
    assert images.with_sega_checksums(bytearray(new), True) == new
    own = {*range(0x38000, 0x3B971), *range(0x7FE6, 0x7FFC)}
    own |= {at for each in LISTED.values() if each.offset >> 14 == 14 for p in each.pointers for at in p[:2]}
    assert {at for at in range(len(rom)) if new[at] != rom[at]} <= own


def test_it_needs_leave_and_says_how_much_is_missing(rom):
    with pytest.raises(retropack.LimitError, match="--relocate"):
        retropack.replace(rom, noisy(5000), asset="tanks_tiles")
    full = retropack.replace(rom, noisy(5000), asset="tanks_tiles", relocate=True).rom
    with pytest.raises(retropack.LimitError, match="too long") as caught:
        retropack.replace(full, noisy(6000), asset="warriors_tiles", relocate=True)
    # What the first edit left over is found again.
    raw = noisy(6000 - caught.value.excess - 16)
    new = retropack.replace(full, raw, asset="warriors_tiles", relocate=True).rom
    assert raws(new) == raws(full) | {"warriors_tiles": raw}


def test_several_edits_in_one_bank_are_all_kept_and_reported_where_they_end_up(rom):
    game = game_of(Image(rom))
    hits = {hit.name: hit for hit in game.streams()}
    edits = {"warriors_tiles": noisy(100), "tanks_tiles": noisy(5000), "turbo_wheels_tiles": noisy(5500, 1)}
    editor = Editor(game, True, ())
    changes = {n: editor.replace(Edit(hits[n].offset, hits[n], raw, None, "smallest", {})) for n, raw in edits.items()}
    new, _ = editor.finish()
    assert raws(new) == raws(rom) | edits
    for name, change in changes.items():
        assert retropack.decompress(new, FORMAT, editor.settled(change).offset) == edits[name]


def test_filler_is_used_only_while_it_is_as_the_game_had_it():
    filler, raw = b"\xff\xff\0\0" * 188, random.Random(1).randbytes(440)
    for last, moved_there in ((b"\0", True), (b"\1", False)):
        rom = images.micro_machines_image(parts={0x3BD0F: filler[:-1] + last})
        new, change = retropack.replace(rom, raw, asset="display_case_map", relocate=True)
        assert (change.offset == 0x3BD0F) == moved_there
        assert (new[0x3BD0F:0x3C000] == rom[0x3BD0F:0x3C000]) != moved_there
