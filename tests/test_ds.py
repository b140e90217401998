"""DS images and NARCs, judged by ndspy and apnds."""

import json
import struct
from pathlib import Path

import ds
import pytest
from ds import code, extents, lz10, narc, noise, poked, word
from hypothesis import given
from hypothesis import strategies as st
from support import apply_patch, judge, run

import retropack
from retropack import DataError, LimitError, OptionError, decompress, info, read
from retropack.containers.placing import place
from retropack.rom import files as walker

TEXT = b"It is dangerous to go alone. " * 20
RAWS = {
    "arm7.bin": code(0x400, 7),
    "overlay9/0000.bin": code(0x800, 1),
    "overlay9/0001.bin": code(0x600, 2),
    "readme.txt": TEXT,
    "empty": b"",
    "data/level.lz": code(900, 3),
    "data/marked.bin": code(700, 4),
    "data/typed.bin": code(500, 5),
    "data/pack.narc/0000": noise(101),
    "data/pack.narc/0001": code(400, 6),
    "data/pack.narc/0002/deep/x.bin": TEXT[:200],
    "data/pack.narc/0003": noise(3000, 1),
    "data/packed.carc/0000": TEXT[:300],
    "data/packed.carc/0001": code(300, 8),
}


@pytest.fixture(scope="module")
def rom():
    members = [noise(101), lz10(code(400, 6)), narc({"deep/x.bin": TEXT[:200]}), noise(3000, 1)]
    files = {
        "readme.txt": TEXT,
        "empty": b"",
        "data/level.lz": retropack.compress(code(900, 3), "lz11"),
        "data/marked.bin": b"LZ77" + lz10(code(700, 4)),
        "data/typed.bin": b"\2\0\0\0" + lz10(code(500, 5)),
        "data/pack.narc": narc(members),
        "data/packed.carc": lz10(narc([TEXT[:300], lz10(code(300, 8))])),
    }
    return ds.cartridge(files, [(code(0x800, 1), True), (code(0x600, 2), False)], packed_arm9=True)


def crc16(data):
    return judge("apnds.rom").crc16(data, 0xFFFF)


def judged(rom):
    """The files of RAWS as ndspy reads them, once apnds has agreed and the header has been checked."""
    theirs, second = judge("ndspy.rom").NintendoDSRom(rom), judge("apnds.rom").Rom.from_bytes(rom)
    assert all(bytes(theirs.getFileByName(path[1:])) == data for path, data in second.files.items())
    assert [each.data for each in second.arm9_overlays] == theirs.files[:2]
    assert crc16(rom[:0x15E]) == word(rom, 0x15C) >> 16
    assert (theirs.arm9PostData, theirs.rsaSignature) == (ds.FOOTER, ds.SIGNATURE)
    assert max(end for _, end in extents(rom)) <= word(rom, 0x80) < len(rom) <= 0x20000 << rom[0x14]
    unpack, archive, file = judge("ndspy.lz10").decompress, judge("ndspy.narc").NARC, theirs.getFileByName
    pack, packed = archive(file("data/pack.narc")).files, archive(unpack(file("data/packed.carc"))).files
    assert judge("apnds.narc").Narc.from_bytes(bytes(file("data/pack.narc"))).files == pack
    assert (file("data/marked.bin")[:4], file("data/typed.bin")[:4]) == (b"LZ77", b"\2\0\0\0")
    overlays = theirs.loadArm9Overlays()
    assert all(each.ramSize == len(each.data) for each in overlays.values())
    found = [theirs.arm7, overlays[0].data, overlays[1].data, file("readme.txt"), file("empty")]
    found += [retropack.decompress(file("data/level.lz"), "lz11")]
    found += [unpack(file("data/marked.bin")[4:]), unpack(file("data/typed.bin")[4:])]
    found += [pack[0], unpack(pack[1]), archive(pack[2]).getFileByName("deep/x.bin"), pack[3]]
    return dict(zip(RAWS, map(bytes, [*found, packed[0], unpack(packed[1])]), strict=True))


def names(rom):
    return rom[word(rom, 0x40) :][: word(rom, 0x44)]


def test_scan_lists_every_file(rom):
    assert judged(rom) == RAWS
    hits = {hit.path: hit for hit in retropack.scan(rom)}
    archives = {"data/pack.narc", "data/pack.narc/0002", "data/packed.carc"}
    assert hits.keys() == {*RAWS, *archives, "arm9.bin", "banner.bin"}
    assert {path: decompress(rom, path=path) for path in RAWS} == RAWS
    assert (hits["arm9.bin"].format, hits["overlay9/0001.bin"].address) == ("blz", ds.OVERLAY_ADDRESS)
    for path, raw in RAWS.items():
        hit = hits[path]
        assert hit.size == len(raw) == info(rom, path=path)["size"]
        if "carc" in path:
            assert hit.offset == hits["data/packed.carc"].offset
        else:
            assert decompress(rom, hit.format, hit.offset, **hit.options or {}) == raw
    assert [hit.path for hit in retropack.scan(rom, formats="blz")] == ["arm9.bin", "overlay9/0000.bin"]


def test_what_apnds_writes(rom):
    again = judge("apnds.rom").Rom.from_bytes(rom).to_bytes()
    assert {path: decompress(again, path=path) for path in RAWS} == RAWS
    new = retropack.replace(again, noise(5000), path="readme.txt").rom
    assert judge("apnds.rom").Rom.from_bytes(new).files["/readme.txt"] == noise(5000)
    assert len(new) == len(again)  # its padding had room
    archive = judge("apnds.narc").Narc([TEXT, b"odd"], {}).to_bytes()
    assert [decompress(archive, path=path) for path in "01"] == [TEXT, b"odd"]


@pytest.mark.parametrize("path", RAWS)
@pytest.mark.parametrize("size", [64, 6000])
def test_replacing_one_file_leaves_the_others(rom, path, size):
    data = noise(size // 2, 9) + bytes(size // 2)
    new, change = retropack.replace(rom, data, path=path)
    assert judged(new) == {**RAWS, path: data}
    assert names(new) == names(rom)
    assert sum(a != b for a, b in zip(extents(rom), extents(new), strict=True)) <= 1
    if size == 64 and path != "empty":
        assert (len(new), change.offset) == (len(rom), change.old_offset)
    assert change.offset == next(hit.offset for hit in retropack.scan(new) if hit.path == path) or "data/" in path
    assert apply_patch(retropack.make_patch(rom, new), rom) == new


def test_a_moved_archive_makes_a_small_patch():
    members = [noise(1000 + k, k) + b"\xff" * 20 for k in range(300)]
    rom = ds.cartridge({"big.narc": narc(members), "after": TEXT})
    new, change = retropack.replace(rom, noise(2000, 999), path="big.narc/5")
    assert change.offset > len(rom)
    patch = retropack.make_patch(rom, new)
    assert apply_patch(patch, rom) == new
    assert len(patch) < 2000 + 400


def test_the_chip_grows(rom):
    new = retropack.replace(rom, noise(300_000), path="readme.txt").rom
    assert (rom[0x14], new[0x14], judged(new)["readme.txt"]) == (0, 2, noise(300_000))


@pytest.mark.parametrize(("size", "format"), [(0x5000, None), (0x20000, None), (0x6000, "raw")])
def test_the_arm9_stays_and_others_make_way(rom, size, format):
    data = decompress(rom, path="arm9.bin")[:0x4000] + code(size - 0x4000, 11)
    new, change = retropack.replace(rom, data, format=format, path="arm9.bin")
    assert judged(new) == RAWS
    stored = bytes(judge("ndspy.rom").NintendoDSRom(new).arm9)
    packed_end = ds.ARM9_ADDRESS + len(stored) if format is None else 0
    assert (word(new, 0x20), change.format) == (0x4000, format or "blz")
    assert judge("ndspy.codeCompression").decompress(stored) == poked(data, ds.PACKED_END, packed_end)
    assert decompress(new, path="arm9.bin") == poked(data, ds.PACKED_END, packed_end)


def test_the_secure_areas_crc_follows_without_its_key(rom):
    def encrypted(image):
        return noise(0x800) + image[0x4800:0x8000]

    rom = poked(rom, 0x6C, crc16(encrypted(rom)), "<H")
    data = decompress(rom, path="arm9.bin")
    new, change = retropack.replace(rom, data[:0x2000] + b"edit" + data[0x2004:-64] + bytes(64), path="arm9.bin")
    assert (word(new, 0x6C) & 0xFFFF, change.warnings) == (crc16(encrypted(new)), ())
    assert "cannot be worked out" in retropack.replace(rom, b"edit" + data[4:], path="arm9.bin")[1].warnings[0]


def test_an_overlays_entry_says_how_it_is_stored(rom):
    def flags(image, k):
        return word(image, word(image, 0x50) + 32 * k + 28)

    first, second = "overlay9/0000.bin", "overlay9/0001.bin"
    for data, format in ((noise(0x800), None), (code(0x800), "raw")):
        new = retropack.replace(rom, data, format=format, path=first).rom
        assert (flags(new, 0), judged(new)[first]) == (0, data)
    new, change = retropack.replace(rom, code(0x900), format="blz", path=second)
    assert (flags(new, 1), judged(new)[second]) == (1 << 24 | change.packed_size, code(0x900))
    assert "another overlay" in change.warnings[-1]
    assert retropack.replace(rom, decompress(rom, "raw", path=first), format="raw", path=first).rom == rom
    with pytest.raises(OptionError, match="as blz or raw, not lz10"):
        retropack.replace(rom, TEXT, format="lz10", path=first)


def test_the_banners_crc_is_mended(rom):
    banner = bytearray(decompress(rom, path="banner.bin"))
    banner[0x340:0x34A] = "Title".encode("utf-16-le")
    new = bytes(judge("ndspy.rom").NintendoDSRom(retropack.replace(rom, banner, path="banner.bin").rom).iconBanner)
    assert new == poked(banner, 2, crc16(banner[0x20:]), "<H")
    with pytest.raises(DataError, match="one of its version has 2,112"):
        retropack.replace(rom, banner[:100], path="banner.bin")


@pytest.mark.parametrize("dsi", [False, True])
def test_data_that_no_table_lists_is_kept(rom, dsi):
    tail = b"\xff" * 5000 + noise(999) + b"\xff" * 40
    rom = rom + tail + b"\xff" * 9000
    if dsi:
        rom = poked(poked(rom, 0x12, 2, "B"), 0x210, len(rom) - 9000)
    new, change = retropack.replace(rom, noise(2000), path="data/pack.narc/0")
    assert new[len(rom) - 9000 - len(tail) :].startswith(tail)
    assert decompress(new, path="data/pack.narc/0") == noise(2000)
    assert any("DSi" in warning for warning in change.warnings) == dsi
    assert word(new, 0x210 if dsi else 0x80) >= max(end for _, end in extents(new))


def test_files_that_share_their_bytes_part(rom):
    fat = word(rom, 0x48)
    rom = rom[: fat + 24] + rom[fat + 16 : fat + 24] + rom[fat + 32 :]
    assert decompress(rom, path="empty") == TEXT
    new = retropack.replace(rom, b"mine", path="readme.txt").rom
    assert (decompress(new, path="readme.txt"), decompress(new, path="empty")) == (b"mine", TEXT)


def test_an_offset_that_is_a_packed_file_goes_through_the_tables(rom):
    hit = next(hit for hit in retropack.scan(rom) if hit.path == "data/marked.bin")
    assert judged(retropack.replace(rom, noise(4000), hit.offset).rom)[hit.path] == noise(4000)


def test_a_stream_within_a_file():
    rom = ds.cartridge({"own.pak": noise(64) + lz10(TEXT) + noise(64), "packed.pak": lz10(bytes(8) + lz10(TEXT))})
    [hit] = [hit for hit in retropack.scan(rom) if hit.path is None]
    assert decompress(rom, offset=hit.offset) == TEXT
    for path, offset in ((None, hit.offset), ("own.pak", 64), ("packed.pak", 8)):
        new = retropack.replace(rom, TEXT.upper(), offset, path=path).rom
        assert read(new, offset=offset, path=path).data == TEXT.upper()


def test_the_original_goal_gives_the_same_image():
    inner = retropack.compress(code(900), "lz10", "original", prefer="far", pad=False)
    rom = ds.cartridge({"a": retropack.compress(narc([inner]), "lz11", "original")})
    assert retropack.replace(rom, code(900), path="a/0", goal="original").rom == rom


@pytest.mark.parametrize("packed", [False, True])
def test_a_loose_archive(packed):
    archive = narc({"a.bin": TEXT, "b/c.lz": lz10(TEXT), "z": b"last"})
    file = lz10(archive) if packed else archive
    assert {hit.path for hit in retropack.scan(file)} == {"a.bin", "b/c.lz", "z", *[None] * packed}
    assert all(hit.path is None for hit in retropack.scan(file, image="plain"))
    new = retropack.replace(file, TEXT * 2, path="a.bin").rom
    new = judge("ndspy.lz10").decompress(new) if packed else new
    assert judge("ndspy.narc").NARC(new).files == [TEXT * 2, b"last", lz10(TEXT)]
    assert word(new, 8) == len(new)


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9), st.none() | st.integers(0, 90)), min_size=1),
    st.booleans(),
)
def test_placing_never_overlaps(parts, pin):
    data, old, new = bytearray(), {}, {}
    for k, (size, padding, new_size) in enumerate(parts[:100]):
        old[k] = range(len(data), len(data) + size)
        data += bytes([1 + k]) * size + b"\xff" * padding
        if new_size is not None:
            new[k] = bytes([101 + k]) * new_size
    now = old | place(data, old, new, 4, pinned=0 if pin and old[0] else None)
    for k, part in now.items():
        assert data[part.start : part.stop] == new.get(k, bytes([1 + k]) * len(old[k]))
    assert pin or all(now[k].start == old[k].start for k in old if len(now[k]) <= len(old[k]))


def test_paths_as_people_type_them(rom):
    for path in ("/data/pack.narc/1", "DATA\\Pack.narc\\0001", "./data//pack.narc/01"):
        assert decompress(rom, path=path) == RAWS["data/pack.narc/0001"]
    for path, message in (
        ("data/levl.lz", "did you mean data/level.lz"),
        ("data/pack.narc/9", "no file 'data/pack.narc/9'"),
        ("readme.txt/1", "readme.txt is no archive"),
        ("", "no file ''"),
    ):
        with pytest.raises(DataError, match=message):
            decompress(rom, path=path)
    with pytest.raises(OptionError, match="holds no files"):
        decompress(TEXT, path="a")


def test_the_command_line(rom, here):
    Path("game.nds").write_bytes(rom)
    assert "19 files in this nds image" in run("scan", "game.nds").out
    assert set(RAWS) < {hit["path"] for hit in json.loads(run("scan", "game.nds", "--json").out)}
    assert run("decompress", "game.nds", "--path", "data/level.lz", "-o", "-").stdout == RAWS["data/level.lz"]
    assert "prefix" in run("info", "game.nds", "--path", "arm9.bin").out
    Path("new").write_bytes(noise(3000))
    done = run("replace", "game.nds", "new", "--path", "data/level.lz", "-o", "new.nds", "--patch", "new.ips")
    assert "moved from" in done.out
    assert judged(apply_patch(Path("new.ips").read_bytes(), rom))["data/level.lz"] == noise(3000)


def test_extract_and_build(rom, here):
    Path("game.nds").write_bytes(rom)
    files = retropack.extract("game.nds", "mod").files
    assert len(files) == len(RAWS) + 2
    assert retropack.build("mod", "same.nds") == {}
    assert Path("same.nds").read_bytes() == rom
    edits = {path: raw[::-1] + code(1000, k) for k, (path, raw) in enumerate(RAWS.items())}
    for path, raw in edits.items():
        file = Path("mod", path.removesuffix(".bin") + ".bin")
        assert file.read_bytes() == RAWS[path]
        file.write_bytes(raw)
    assert len(retropack.build("mod", "new.nds")) == len(RAWS)
    assert judged(Path("new.nds").read_bytes()) == edits


def test_two_edits_to_the_same_bytes_are_refused(rom, here):
    Path("game.nds").write_bytes(rom)
    retropack.extract("game.nds", "mod")
    with Path("mod/retropack.toml").open("a") as manifest:
        manifest.write('[[asset]]\nname = "whole"\npath = "data/pack.narc"\n')
        manifest.write(f'[[asset]]\nname = "there"\noffset = {rom.index(TEXT)}\nformat = "raw"\nsize = 2\n')
    retropack.extract("game.nds", "mod")
    for edits, message in (
        ({"whole": narc([]), "data/pack.narc/0000": b"x"}, "cannot both be replaced"),
        ({"there": b"it", "readme.txt": b"x"}, "changes the same bytes"),
    ):
        for name, data in edits.items():
            Path(f"mod/{name}.bin").write_bytes(data)
        with pytest.raises(DataError, match=message):
            retropack.build("mod", "new.nds")


def test_names_stay_in_the_folder(here):
    odd = [
        "a",
        "A",
        "a.bin",
        "a.png/x",
        "con",
        "NUL.txt",
        "dot.",
        'w:<>"|?*',
        "b\\c",
        "\x1b[2J",
        "../up",
        "same",
        "sam2",
    ]
    odd += ["retropack.toml/x", "previews/x", "arm9.bin", "D/x", "d/x", "slash_", "\xb1" * 127, "\x83\x5c"]
    rom = ds.cartridge({path: bytes([k]) * 3 for k, path in enumerate(odd)})
    Path("game.nds").write_bytes(rom.replace(b"sam2", b"same").replace(b"slash_", b"/etc/x"))
    files = retropack.extract("game.nds", "out/mod").files
    assert len({name.casefold() for name in files}) == len(odd) + 3
    assert {Path("out/mod", name).read_bytes() for name in files} >= {bytes([k]) * 3 for k in range(len(odd))}
    assert [path.name for path in Path("out").iterdir()] == ["mod"]
    assert {"_con.bin", "_NUL.txt.bin", "dot_.bin", "w_______.bin", "A~2.bin", "same~2.bin", "\u30bd.bin"} < set(files)
    retropack.build("out/mod", "same.nds")
    assert Path("same.nds").read_bytes() == Path("game.nds").read_bytes()


def test_damaged_tables_give_the_offset_and_the_cause(rom):
    fat, fnt, overlays = word(rom, 0x48), word(rom, 0x40), word(rom, 0x50)
    folder = rom.index(b"\x84data", fnt)
    for damaged, offset, cause in (
        (poked(rom, fat + 20, 4), fat + 16, "runs backwards"),
        (poked(rom, fat + 20, len(rom) + 1), fat + 16, "check that the file is whole"),
        (poked(rom, fat + 8, extents(rom)[0][0] + 4), fat + 8, "overlaps file number 0"),
        (poked(poked(rom, fat + 16, fnt + 1), fat + 20, fnt + 2), fat + 16, "overlaps the table of names"),
        (poked(poked(rom, 0x20, 1 << 31), 0x2C, 0), 0x2C, "arm9.bin is said to be empty"),
        (poked(rom, 0x4C, 1 << 31), 0x48, "the table of files"),
        (poked(rom, folder + 5, 0xF000, "<H"), folder, "the folders loop"),
        (poked(rom, folder + 5, 0xF800, "<H"), folder, "has no entry"),
        (poked(rom, fnt + 8, 9999), fnt + 9999, "runs past the end"),
        (poked(rom, fnt + 4, 500, "<H"), fnt + 16, "there are 9 files"),
        (poked(rom, overlays + 24, 99), overlays + 24, "there are 9 files"),
        (rom[:0x5000], 0x20, "check that the file is whole"),
        (narc([TEXT])[:-40], 0x38, "GMIF runs past"),
        (poked(narc([TEXT]), 0x18, 9), 0x18, "9 members"),
        (poked(narc([TEXT, TEXT]), 0x24, 8), 0x24, "overlaps member 0"),
    ):
        with pytest.raises(DataError, match=f"at 0x{offset:X}, .*{cause}") as caught:
            retropack.scan(damaged)
        assert caught.value.offset == offset


def test_a_damaged_file_does_not_hide_the_others(here):
    rom = ds.cartridge({"bad.narc": narc([TEXT])[:-40], "good": TEXT}, [(code(0x800), True)])
    rom = poked(rom, extents(rom)[0][1] - 5, 99, "B")
    Path("game.nds").write_bytes(rom)
    done = retropack.extract("game.nds", "mod")
    assert [warning.partition(":")[0] for warning in done.warnings] == ["overlay9/0000.bin", "bad.narc"]
    assert {"good.bin", "bad.narc.bin", "overlay9/0000.bin"} < set(done.files)
    with pytest.raises(DataError, match=r"bad\.narc: at 0x38"):
        decompress(rom, path="bad.narc/0")


def test_limits(monkeypatch):
    nested = TEXT
    for _ in range(walker.MAX_DEPTH):
        nested = narc([nested])
    assert retropack.scan(nested)[-1].size == len(TEXT)
    with pytest.raises(LimitError, match="more than 8 deep"):
        retropack.scan(narc([nested]))
    with pytest.raises(LimitError, match="512 characters"):
        retropack.scan(narc({"/".join(["x" * 100] * 6): TEXT}))
    bomb = narc([retropack.compress(bytes(1 << 20), "lz11", "fast")] * 9)
    monkeypatch.setattr(walker, "MAX_BYTES", 8 << 20)
    with pytest.raises(LimitError, match="0008 takes the files past the limit"):
        retropack.scan(bomb)
    monkeypatch.setattr(walker, "MAX_FILES", 5)
    with pytest.raises(LimitError, match="limit of 5 files"):
        retropack.scan(bomb)


@given(data=st.data())
def test_any_damage_to_the_tables_is_an_error_of_ours(rom, data):
    starts = [0x20, 0x50, word(rom, 0x40), word(rom, 0x48), word(rom, 0x50), rom.index(b"NARC")]
    damaged = bytearray(rom)
    for _ in range(3):
        at = data.draw(st.sampled_from(starts)) + data.draw(st.integers(0, 0x50))
        struct.pack_into("B", damaged, at, data.draw(st.integers(0, 255)))
    try:
        paths = [hit.path for hit in retropack.scan(damaged) if hit.path]
        path = data.draw(st.sampled_from(paths or ["none"]))
        new = retropack.replace(damaged, code(0x4000), path=path).rom
    except retropack.Error:
        return
    assert decompress(new, path=path) == code(0x4000)
