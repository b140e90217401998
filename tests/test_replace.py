import json
import random
import struct

import art
import gba
import images
import pytest
from support import SHARED, apply_patch, files_in, judge, needs_shared, run

import retropack

TILES = art.gba_tiles()
SIMPLER = TILES[:1024] * 2
NOISY = random.Random(1).randbytes(2048)
GBA, (FIRST, SECOND) = images.gba_image([retropack.compress(TILES, "lz10"), retropack.compress(TILES, "gba-huffman")])
DKC3 = images.dkc3_image()
BUSY_MAP = struct.pack("<896H", *random.Random(1).choices(range(1024), k=896))


def differences(old, new):
    return {
        at
        for block in range(0, len(old), 4096)
        if old[block : block + 4096] != new[block : block + 4096]
        for at in range(block, min(len(old), block + 4096))
        if old[at] != new[at]
    }


def valid_checksum(rom, header=0xFFC0):
    return images.with_checksum(bytearray(rom), header) == rom


def test_in_place_touches_only_the_slot():
    rom, change = retropack.replace(GBA, SIMPLER, FIRST)
    assert (change.offset, change.pointers, change.warnings, change.room) == (FIRST, (), (), SECOND - FIRST)
    assert differences(GBA, rom) <= set(range(FIRST, FIRST + change.packed_size))
    assert gba.run_rom(rom, 2048)[0] == SIMPLER


def test_what_does_not_fit_is_refused_with_the_excess():
    with pytest.raises(retropack.LimitError, match=r"bytes, [\d,]+ more than .* --relocate") as caught:
        retropack.replace(GBA, NOISY, FIRST)
    assert caught.value.excess == retropack.read(retropack.compress(NOISY, "lz10")).packed_size - (SECOND - FIRST)


def test_mgba_follows_a_rewritten_pointer():
    rom, change = retropack.replace(GBA, NOISY, address=gba.ROM + FIRST, relocate=True)
    assert (change.pointers, change.offset % 4) == ((gba.SOURCE_POINTER, images.POINTERS), 0)
    assert set(GBA[change.offset - 16 :]) == {0xFF}
    assert gba.run_rom(rom, 2048)[0] == NOISY
    assert rom[FIRST : change.offset] == GBA[FIRST : change.offset]
    again, second = retropack.replace(rom, NOISY * 2, SECOND, relocate=True)
    assert second.offset >= change.offset + change.packed_size
    assert "grows from 2,048 to 4,096" in second.warnings[0]
    assert gba.run_rom(again, 2048)[0] == NOISY


def test_relocation_needs_a_pointer_and_space():
    orphan = GBA[:0x204] + bytes(4) + GBA[0x208:]
    with pytest.raises(retropack.LimitError, match="no pointer to it is known"):
        retropack.replace(orphan, NOISY, SECOND, relocate=True)
    full = GBA[:-0x7F00]
    with pytest.raises(retropack.LimitError, match=r"largest is 256 bytes.*--free"):
        retropack.replace(full, NOISY, FIRST, relocate=True, free=[(len(full) - 256, len(full))])
    with pytest.raises(retropack.LimitError, match="no free space"):  # other streams are never free
        retropack.replace(full, NOISY, FIRST, relocate=True, free=[(FIRST, SECOND + 1900)])
    for free in ((0x20001, 0x30000), (gba.ROM + 0x20001, gba.ROM + 0x30000)):
        grown, change = retropack.replace(full, NOISY, FIRST, relocate=True, free=[free])
        assert (change.offset, len(grown) % 4) == (0x20004, 0)
        assert gba.run_rom(grown, 2048)[0] == NOISY


def test_look_alike_pointers_are_left_alone():
    address = struct.pack("<I", gba.ROM + FIRST)
    holder = retropack.compress(NOISY[:3] + address + NOISY[:201], "gba-rle")
    assert holder[8:12] == address
    rom, _ = images.gba_image([retropack.compress(TILES, "lz10"), holder])
    rom = rom[:0x1001] + address + rom[0x1005:]
    _, change = retropack.replace(rom, NOISY, FIRST, relocate=True)
    assert change.pointers == (gba.SOURCE_POINTER, images.POINTERS)
    assert "0x1001, unaligned" in change.warnings[0]
    assert "inside a packed stream" in change.warnings[1]


@pytest.mark.parametrize("vram_safe", [True, False])
def test_lz10_stays_as_safe_as_it_was(vram_safe):
    rom, _ = images.gba_image([retropack.compress(bytes(64) + TILES, "lz10", vram_safe=vram_safe)])
    assert retropack.info(retropack.replace(rom, bytes(99) + b"x", FIRST).rom, offset=FIRST)["vram_safe"] == vram_safe


def test_a_plain_file_keeps_its_prefix_and_its_tail():
    data = b"LZ77" + retropack.compress(TILES, "lz10") + b"tail"
    new = retropack.replace(data, SIMPLER, 0).rom
    assert (new[:4], new[-4:], retropack.decompress(new)) == (b"LZ77", b"tail", SIMPLER)


@pytest.mark.parametrize(("kind", "size", "header"), [("lorom", 0x100000, 0x7FC0), ("hirom", 0x180000, 0xFFC0)])
def test_the_snes_checksum_is_kept_right(kind, size, header):
    rom = images.snes_image(kind, {size - 0x20000: retropack.compress(BUSY_MAP, "dkc3-tilemap")}, size)
    new = retropack.replace(rom, art.tilemap(), size - 0x20000, "dkc3-tilemap").rom
    assert new != rom
    assert valid_checksum(new, header)
    assert retropack.decompress(new, "dkc3-tilemap", size - 0x20000) == art.tilemap()


def test_dkc3_takes_the_smaller_format_and_all_of_rares_slot():
    repetitive = BUSY_MAP[:256] * 7
    rom, change = retropack.replace(DKC3, repetitive, asset="k3")
    assert change[1:3] + change[5:7] == (0x2867D8, "dkc-graphics", 935, (0x3D2254,))
    assert rom[0x3D2254:0x3D225B] == images.entry("dkc-graphics", 0x2867D8, 0x6C00, 1792)
    assert valid_checksum(rom)
    assert retropack.replace(rom, art.tilemap()[2:] + b"\0\0", asset="k3").replacement.room == 935
    assert retropack.replace(rom, bytes(1792), asset="k3").replacement.format == "dkc3-tilemap"
    assert retropack.replace(DKC3, bytes(1792), format="dkc-graphics", asset="k3").replacement.format == "dkc-graphics"


def test_dkc3_relocation_rewrites_every_entry():
    rom, change = retropack.replace(DKC3, BUSY_MAP, asset="gameover_screen", relocate=True)
    assert change.pointers == (0x3D1E32, 0x3D1E4F, 0x3D1E6C, 0x3D24C7)
    assert rom[0x3D24C7:0x3D24CE] == images.entry("dkc3-tilemap", change.offset, 0x7C00, 1792)
    assert "now sends 1,792 bytes" in change.warnings[-1]
    assert valid_checksum(rom)
    moved = next(hit for hit in retropack.scan(rom) if hit.name == "gameover_screen")
    assert retropack.decompress(rom, moved.format, moved.offset) == BUSY_MAP


def test_dkc3_placement_rules():
    change = retropack.replace(DKC3, BUSY_MAP, asset="k3", relocate=True, free=[(0xFBFFFD, 0xFD0000)]).replacement
    assert change.offset == 0x3C0000
    with pytest.raises(retropack.LimitError, match="no free space"):
        retropack.replace(DKC3, NOISY, format="dkc-graphics", asset="k3", relocate=True, free=[(0x1000, 0x8000)])


def test_what_dkc3_loads_by_code_keeps_its_format_and_its_place():
    assert retropack.replace(DKC3, BUSY_MAP[:32] * 8, asset="boss_photos").replacement.format == "dkc3-tilemap"
    with pytest.raises(retropack.LimitError, match="no pointer"):
        retropack.replace(DKC3, BUSY_MAP, asset="boss_photos", relocate=True)
    with pytest.raises(retropack.OptionError, match="reads the stream at 0x2B19BB as dkc3-tilemap"):
        retropack.replace(DKC3, bytes(2), format="dkc-graphics", asset="boss_photos")


@pytest.mark.parametrize("suffix", ["bps", "IPS"])
def test_a_copier_header_changes_neither_the_edit_nor_the_patch(here, suffix):
    (here / "map").write_bytes(BUSY_MAP)
    for name, header in (("bare", b""), ("headered", b"\1" * 512)):
        (here / name).write_bytes(header + DKC3)
        run(
            "replace",
            name,
            "map",
            "--address",
            "$E8:67D8",
            "--relocate",
            "-o",
            f"{name}.new",
            "--patch",
            f"{name}.{suffix}",
        )
    files = files_in(here)
    assert files["headered.new"] == b"\1" * 512 + files["bare.new"]
    assert files[f"headered.{suffix}"] == files[f"bare.{suffix}"]
    assert apply_patch(files[f"bare.{suffix}"], DKC3) == files["bare.new"] != files["bare"] == DKC3


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--offset 0x2000 -o out --patch p.bps", 1, "more than the"),
        ("--offset 0x2000 --relocate -o game", 2, "never written over"),
        ("--offset 0x2000 --relocate -o out --patch no/p.bps", 1, "No such file"),
        ("--offset 0x2000 --patch p.zip", 2, ".bps or .ips"),
        ("--offset 0x2000 --free 0-9 -o out", 2, "only when relocating"),
        ("--offset 0x2000 --relocate --free 9-0 -o out", 2, "must run forwards"),
        ("--offset 0x2000 -f gba-rle -o out", 1, "type byte"),
        ("--offset 0x2000", 2, "-o"),
        ("--asset k3 -o out", 1, "not in this image"),
        ("-o out", 2, "say where"),
    ],
)
def test_a_refusal_writes_nothing(here, arguments, status, message):
    (here / "game").write_bytes(GBA)
    (here / "new").write_bytes(NOISY)
    assert message in run("replace", "game", "new", *arguments.split(), status=status).err
    assert files_in(here) == {"game": GBA, "new": NOISY}


@needs_shared
def test_from_scan_to_patch_with_real_assets(here):
    nds = judge("hacktools.nds")
    small, large = ((SHARED / f"corpus/gba/{name}.raw").read_bytes() for name in ("spr4_ninja", "tiles4_forest"))
    rom, _ = images.gba_image([nds.compress(raw, nds.CompressionType.LZ10) for raw in (small, large)])
    (here / "game").write_bytes(rom)
    (here / "large").write_bytes(large)
    first, second = json.loads(run("scan", "game", "--json").out)
    change = json.loads(run("replace", "game", "large", "--offset", second["offset"], "-o", "tighter", "--json").out)
    assert change["packed_size"] < second["packed_size"]
    done = run("replace", "game", "large", "--offset", first["offset"], "--relocate", "--patch", "p.bps")
    assert "rewrote the pointer at 0xD4" in done.out
    assert gba.run_rom(apply_patch((here / "p.bps").read_bytes(), rom), len(large))[0] == large

    old, new = ((SHARED / f"corpus/snes/{name}_32x32.map").read_bytes() for name in ("house_walls", "castle_sheet"))
    rom = images.dkc3_image({"k3": old, "k3_tiledata": (SHARED / "corpus/snes/house_walls_32x32.chr").read_bytes()})
    edited, change = retropack.replace(rom, new, asset="k3", relocate=True)
    patched = apply_patch(retropack.make_patch(rom, edited, "ips"), rom)
    assert change.offset != change.old_offset
    assert run("decompress", "-", "--asset", "k3", stdin=patched).stdout == new


def test_common_mistakes_are_named(here):
    (here / "g.gba").write_bytes(GBA)
    (here / "half").write_bytes(TILES[:1024])
    command = ["replace", "g.gba", "half", "-o", "new.gba"]
    assert "shrinks from 2,048 to 1,024" in run(*command, "--offset", FIRST).err
    assert "is an address" in run(*command, "--offset", gba.ROM + FIRST, status=1).err
    assert "is an offset" in run(*command, "--address", FIRST, status=1).err
    assert "write 0x001000 for hex" in run(*command, "--offset", "001000", status=2).err
    assert "use --patch new.bps" in run(*command, "--offset", FIRST, "-o", "new.bps", status=2).err


@pytest.mark.parametrize(
    "arguments", [{"address": "0x08001000"}, {"asset": 5}, {"offset": FIRST, "relocate": True, "free": (1, 2)}]
)
def test_arguments_of_the_wrong_type(arguments):
    with pytest.raises(retropack.OptionError):
        retropack.replace(GBA, TILES, **arguments)
