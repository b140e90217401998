"""Our Z80 routines: the shipped bytes are the source's, and they do what the Python models say, in the time said."""

import random
import shutil
from itertools import pairwise

import pytest
from cases import SAMPLES, patterned
from spectrum_support import DIALECTS, Z80, anim, assemble, bulky, rolling, sca
from support import ROOT, frames_of, needs_shared, targets

import retropack
from retropack.spectrum import code, dialects

PLAYERS = ROOT / "src/retropack/spectrum/players"
every_dialect = pytest.mark.parametrize("dialect", DIALECTS)


@pytest.mark.parametrize("name", [*DIALECTS, "zx0", "zx0back", "tape", "pentagon512", "mb02"])
def test_source_and_bytes_agree(name, tmp_path):
    shutil.copytree(PLAYERS, tmp_path, dirs_exist_ok=True)
    assert assemble(tmp_path, f"{name}.asm", "out.bin", "out.sym") == dialects.player_file(f"{name}.bin")
    if (PLAYERS / f"{name}.sym").exists():
        assert (tmp_path / "out.sym").read_text() == dialects.player_source(f"{name}.sym")


def test_the_version_1_unpacker_is_the_same_source(tmp_path):
    (tmp_path / "v1.asm").write_text(dialects.player_source("zx0.asm").replace("equ 2 ", "equ 1 "))
    assert assemble(tmp_path, "v1.asm", "out.bin") == dialects.player_file("zx0v1.bin")


def check_player(dialect, previous, raw, at=0x3000, screen=0x4000):
    delta = dialects.encode(dialect, raw, previous, screen)
    frame = bytearray(previous)
    end, predicted = dialects.play(dialect, delta, 0, frame, screen)
    assert (frame, end) == (raw, len(delta))
    player = bytearray(dialects.player_file(f"{dialect}.bin"))
    player[1:3], player[4:6] = b"\x07\x60", screen.to_bytes(2, "little")
    z80 = Z80({at: bytes(player), screen: previous, 0x6007: delta})
    before = z80.read(0, 0x10000)
    assert z80.call(at) == predicted
    assert (z80.read(screen, len(raw)), z80.cpu.bc) == (raw, 0x6007 + len(delta))
    after = z80.read(0, 0x10000)
    assert (after[0x202:screen], after[screen + len(raw) :]) == (before[0x202:screen], before[screen + len(raw) :])
    return len(delta), predicted


@every_dialect
def test_players_draw_anywhere_in_the_time_predicted(dialect):
    rng = random.Random(5)
    blank = bytes(6912)
    screens = [blank, blank, *rolling(6), rng.randbytes(6912), blank, b"\1" + blank[1:], blank[1:] + b"\1"]
    screens += [patterned(rng, 6912) for _ in range(6)]
    for previous, raw in pairwise(screens):
        check_player(dialect, previous, raw, rng.randrange(0x300, 0x3F00), rng.choice([0x4000, 0xC000]))


@needs_shared
@every_dialect
def test_targets_for_bytes_and_time(dialect):
    ours = {}
    for name in ("arcs", "portal", "swirl"):
        sizes, times = zip(*(check_player(dialect, *pair) for pair in pairwise(frames_of(name))), strict=True)
        ours[name] = sum(sizes), sum(times)
    method = {"compact": "peer memsave", "code": "peer fast"}.get(dialect, f"{dialect}, smallest")
    theirs = {
        row["animation"]: (int(row["bytes"]), int(row["mean_t_states"]) * int(row["deltas"]))
        for row in targets("animations.tsv")
        if row["method"] == method
    }
    for column, share in enumerate((0.75, 0.6)):
        if dialect == "compact":
            assert sum(row[column] for row in ours.values()) <= share * sum(row[column] for row in theirs.values())
        else:
            assert all(ours[name][column] <= theirs[name][column] for name in ours)


@pytest.mark.parametrize(("version", "player"), [(2, "zx0.bin"), (1, "zx0v1.bin")])
def test_zx0_unpacker(version, player):
    rng = random.Random(6)
    far = rng.randbytes(300)
    raws = [*filter(None, SAMPLES.values()), *rolling(2), far + bytes(32340) + far]
    for raw in raws + [patterned(rng, rng.randint(1, 3000)) for _ in range(30)]:
        packed = retropack.compress(raw, "zx0", "fast", version=version)
        at = rng.randrange(0x300, 0xF00)
        z80 = Z80({at: dialects.player_file(player), 0x1000: packed})
        assert z80.call(at, hl=0x1000, de=0x4000) == retropack.info(packed, "zx0", version=version)["t_states"]
        assert (z80.read(0x4000, len(raw)), z80.cpu.hl, z80.cpu.de) == (raw, 0x1000 + len(packed), 0x4000 + len(raw))


@pytest.mark.parametrize("backwards", [False, True])
def test_zx0_unpacks_in_place_beside_its_prefix(backwards):
    rng = random.Random(7)
    for _ in range(30):
        known = patterned(rng, rng.randint(1, 900))
        raw = known[rng.randrange(len(known)) :] + patterned(rng, rng.randint(1, 3000)) + rng.randbytes(9)
        options = {"backwards": backwards, "prefix": known}
        packed = retropack.compress(raw, "zx0", **options)
        facts = retropack.info(packed, "zx0", **options)
        end = 0x8000 + len(raw)
        if backwards:
            at = 0x8000 - facts["gap"]
            z80 = Z80({0x300: dialects.player_file("zx0back.bin"), at: packed, end: known})
            time = z80.call(0x300, hl=at + len(packed) - 1, de=end - 1)
        else:
            at = end + facts["gap"] - len(packed)
            z80 = Z80({0x300: dialects.player_file("zx0.bin"), at: packed, 0x8000 - len(known): known})
            time = z80.call(0x300, hl=at, de=0x8000)
        assert (z80.read(0x8000, len(raw)), time) == (raw, facts["t_states"])


@pytest.mark.parametrize("goal", ["smallest", "original"])
def test_info_gives_the_time_of_the_prose_player(goal):
    blank = bytes(6912)
    for previous, raw in pairwise([blank, blank, b"\1" + blank[1:], blank[1:] + b"\1", *rolling(4)]):
        options = {"dialect": "prose", "previous": previous}
        delta = retropack.compress(raw, "zx-delta", goal, **options)
        z80 = Z80({0x3000: dialects.player_file("prose.bin"), 0x3001: b"\0\x60", 0x4000: previous, 0x6000: delta})
        assert z80.call(0x3000) == retropack.info(delta, "zx-delta", **options)["t_states"]
        assert z80.read(0x4000, 6912) == raw


def in_own_program(folder, origin):
    (folder / "game.asm").write_text(f' org {origin}\n jp anim_start\n jp anim_next\n include "out.asm"\n')
    return Z80({origin: assemble(folder, "game.asm", "game.bin")})


@every_dialect
@pytest.mark.parametrize("flags", [(), ("--once",), ("--second-stage", "ram")], ids=str)
def test_a_binary_plays_inside_another_program(here, dialect, flags):
    screens, delays = rolling(4), [1, 2, 200, 4]
    (here / "in.sca").write_bytes(sca(screens, delays))
    anim("in.sca", "-o", "out.bin", "--dialect", dialect, *flags)
    z80 = in_own_program(here, 0x8000)
    for call in range(4 if "--once" in flags else 10):
        z80.call(0x8003 if call else 0x8000)
        assert (z80.read(0x4000, 6912), z80.cpu.bc) == (screens[call % 4], delays[call % 4])
    if "--once" in flags:
        z80.call(0x8003)
        assert (z80.read(0x4000, 6912), z80.cpu.bc) == (screens[-1], 0)


@pytest.mark.parametrize("dialect", DIALECTS[1:])
@pytest.mark.parametrize("size", [14336, 24576])
def test_sam_coupe_screens(here, dialect, size):
    screens = [screen[2000:2100] + bytes(size - 200) + screen[2100:2200] for screen in bulky(3, 200)]
    (here / "in.raw").write_bytes(b"".join(screens))
    flags = ("--dialect", dialect, "--frame-size", size, "--screen-address", "0x8000")
    anim("in.raw", "-o", "out.bin", *flags)
    z80 = in_own_program(here, 0x1000)
    for call in range(5):
        z80.call(0x1003 if call else 0x1000)
        assert z80.read(0x8000, size) == screens[call % 3]
    anim("--unpack", "out.bin", "-o", "back", *flags)
    assert [path.read_bytes() for path in sorted((here / "back").iterdir())] == screens


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        ("05", "input ends"),
        ("0000", "does not end in RET"),
        ("0200 00c9", "opcode 00"),
        ("0300 3200c9", "runs past"),
        ("0400 32ff3fc9", "outside the screen"),
        ("0400 22ff5ac9", "outside the screen"),
    ],
)
def test_foreign_code_is_refused(stream, message):
    with pytest.raises(retropack.DataError, match=message):
        code.play(bytes.fromhex(stream), 0, bytearray(6912), 0x4000)
