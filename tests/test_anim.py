"""`retropack anim`: what it reads, how it converts and times frames, what it writes and what it refuses."""

import inspect
import io
import json
import random
import struct
import zlib
from collections import Counter
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from spectrum_support import DIALECTS, EXAMPLE, anim, rolling, sca
from support import SHARED, files_in, frames_of, judge, needs_shared, run

import retropack
from retropack.cli import main
from retropack.cli.anim import command
from retropack.graphics.zx_screen import PALETTE, to_pixels
from retropack.spectrum import sources
from retropack.spectrum.animation import Frame, Reading, Settings, to_delays
from retropack.spectrum.binary import Flat, read_binary
from retropack.spectrum.clips import read_pictures
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.sca import read_sca

SCREENS = rolling(12)


def read(*names, dither=False, **reading):
    files = [(path, path.read_bytes()) for path in sources.list_files(map(str, names))]
    return sources.read_animation(files, Reading(**reading, pattern="bayer" if dither else None)).frames


def screens_of(*names, **reading):
    return [screen for frame in read(*names, **reading) for screen in frame.screens]


def rgb(screen):
    return np.array(PALETTE, np.uint8)[to_pixels(screen)]


def save(path, pictures, **options):
    first, *rest = (Image.fromarray(np.asarray(picture, np.uint8)) for picture in pictures)
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}), **options)
    return path


def gif_frames(path):
    with Image.open(path) as gif:
        return [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]


def refused(capsys, *args, status=1):
    with pytest.raises(SystemExit) as stop:
        main(["anim", *map(str, args)])
    assert stop.value.code == status
    return capsys.readouterr().err


def test_pixels_agree_with_skoolkit():
    screen = random.Random(1).randbytes(6912)
    cells = judge("skoolkit.graphics").scr_udgs([0] * 16384 + list(screen), 0, 0, 32, 24)
    pixels = to_pixels(screen)
    for y in range(192):
        for x in range(256):
            cell = cells[y >> 3][x >> 3]
            colour = cell.attr & 7 if cell.data[y & 7] << (x & 7) & 128 else cell.attr >> 3 & 7
            assert pixels[y, x] == colour + 8 * (cell.attr >> 6 & 1)
    assert (PALETTE[1], PALETTE[2], PALETTE[12]) == ((0, 0, 215), (215, 0, 0), (0, 255, 0))


# Input


def test_folders_and_lists_are_in_natural_order(here):
    (here / "in").mkdir()
    for number, screen in enumerate(SCREENS):
        (here / "in" / f"{'Ff'[number & 1]}{number}.{['scr', 'SCR'][number % 3 == 0]}").write_bytes(screen)
    assert screens_of(*sorted((here / "in").iterdir())) == SCREENS
    for stray in ("Thumbs.db", "._f1.scr", "notes.txt"):
        (here / "in" / stray).write_bytes(b"stray")
    (here / "in/old.png").mkdir()
    assert screens_of("in") == SCREENS
    assert {frame.delay for frame in read("in")} == {1}


def test_screens_in_their_usual_wrappings(here):
    (here / "1.scr").write_bytes(b"PLUS3DOS".ljust(128, b"\0") + SCREENS[0])
    (here / "2.scr").write_bytes(SCREENS[1][:6144])
    (here / "3.scr").write_bytes(b"GIF89a" + SCREENS[2][6:])
    (here / "4").write_bytes(sca(SCREENS[3:5], [0, 9]))
    frames = read("1.scr", "2.scr", "3.scr", "4")
    wanted = [SCREENS[0], SCREENS[1][:6144] + b"\x38" * 768, b"GIF89a" + SCREENS[2][6:], *SCREENS[3:5]]
    assert [(*frame.screens, frame.delay) for frame in frames] == list(zip(wanted, [1, 1, 1, 1, 9], strict=True))


@pytest.mark.parametrize("name", ["a.gif", "a.PNG", "a.webp"])
@pytest.mark.parametrize("dither", [False, True])
def test_pictures_of_spectrum_screens_come_back_exactly(here, name, dither):
    pictures = [rgb(screen) for screen in (*SCREENS[:3], random.Random(2).randbytes(6912))]
    frames = read(save(here / name, pictures, duration=[20, 100, 60, 40], lossless=True), dither=dither)
    assert [frame.delay for frame in frames] == [1, 5, 3, 2]
    assert all((rgb(*frame.screens) == picture).all() for frame, picture in zip(frames, pictures, strict=True))


@needs_shared
@pytest.mark.parametrize("name", ["arcs.gif", "swirl.gif", "portal.sca"])
@pytest.mark.parametrize("mono", [False, True])
def test_the_corpus_reads_as_its_frames(name, mono):
    assert screens_of(SHARED / "corpus/spectrum" / name, mono=mono) == frames_of(name[:-4])


def test_transparency_and_disposal(here):
    pictures = np.zeros((3, 192, 256, 4), np.uint8)
    pictures[..., 1] = 255  # green, but clear
    for number, picture in enumerate(pictures):
        picture[8:16, 16 * number : 16 * number + 8] = 255
    for path in (save(here / "a.gif", pictures, disposal=2, duration=20), save(here / "a.png", pictures)):
        frames = read(path)
        assert [frame.delay for frame in frames] == [1, 1, 1]
        for frame, picture in zip(frames, pictures, strict=True):
            assert (rgb(*frame.screens) == picture[..., 3:]).all()


def test_an_animated_png_skips_its_stand_in(here):
    path = save(here / "a.png", map(rgb, SCREENS[:3]), default_image=True, duration=40)
    assert [rgb(screen).tobytes() for screen in screens_of(path)] == [rgb(screen).tobytes() for screen in SCREENS[1:3]]


@pytest.mark.parametrize(
    ("size", "box"),
    [((512, 384), (0, 0, 256, 192)), ((10, 10), (32, 0, 224, 192)), ((1024, 128), (0, 80, 256, 112))],
)
def test_pictures_are_fitted_and_centred(here, size, box):
    Image.new("I;16", size, 60000).save("a.png")
    assert Image.fromarray(rgb(*screens_of("a.png"))).getbbox() == box


def test_mono_and_dither(here):
    ramp = save(here / "a.png", [np.tile(np.arange(256), (192, 1))])
    (hard,), (soft,) = screens_of(ramp, mono=True), screens_of(ramp, mono=True, dither=True)
    assert hard[6144:] == soft[6144:] == b"\x47" * 768
    assert (rgb(hard)[..., 0] == 255 * (np.arange(256) >= 128)).all()
    for screen in (soft, *screens_of(ramp, dither=True)):
        assert np.abs(rgb(screen).reshape(192, 16, 48).mean(axis=(0, 2)) - np.arange(8, 256, 16)).max() < 20


def test_interlace_mixes_colours(here):
    fields = screens_of(save(here / "a.png", [np.full((192, 256, 3), (255, 128, 0))]), interlace=True)
    assert np.abs(np.mean([rgb(field) for field in fields], axis=0) - (255, 128, 0)).max() < 24


@pytest.mark.parametrize(
    "reading", [{}, {"dither": True}, {"mono": True, "dither": True}, {"interlace": True}], ids=str
)
def test_a_still_area_costs_nothing_even_with_noise(here, reading):
    rng = np.random.default_rng(3)
    backdrop = np.asarray(Image.fromarray(rng.integers(10, 245, (6, 8, 3), np.uint8)).resize((256, 192), 2))
    pictures = backdrop + rng.integers(-6, 7, (4, 192, 256, 3))
    for number, picture in enumerate(pictures):
        picture[8:24, 20 * number : 20 * number + 16] = 255
    frames = read(save(here / "a.png", pictures), **reading)
    for before, after in pairwise(frames):
        for old, new in zip(before.screens, after.screens, strict=True):
            assert old != new
            assert (old[2048:6144], old[6144 + 96 :]) == (new[2048:6144], new[6144 + 96 :])


def test_a_picture_that_returns_gives_the_same_screen(here):
    pictures = [picture for picture, _ in gif_frames(EXAMPLE)[:12]]
    screens = screens_of(save(here / "a.png", [*pictures, pictures[0]]))
    assert screens[-1] == screens[0] != screens[-2]


# Time


@pytest.mark.parametrize(
    ("milliseconds", "delays"),
    [
        ([30] * 6, [2, 1, 2, 1, 2, 1]),
        ([10] * 4, [1] * 4),
        ([0, 0, 100], [1, 1, 3]),
        ([70] * 100, [4, 3] * 50),
    ],
)
def test_the_running_time_is_what_is_rounded(milliseconds, delays):
    assert to_delays(Fraction(ms, 1000) for ms in milliseconds) == delays


def test_the_shortest_gif_delays_are_slowed_as_in_browsers(here):
    path = save(here / "a.gif", map(rgb, SCREENS[:4]), duration=[0, 10, 20, 40])
    assert [frame.delay for frame in read(path)] == [5, 5, 1, 2]
    assert [frame.delay for frame in read(path, frames=1)] == [5]
    assert [frame.delay for frame in read(save(here / "still.gif", [rgb(SCREENS[0])]))] == [1]


def test_fps_and_frames(here):
    report = anim(EXAMPLE, "-o", "a.tap", "--fps", "12.5", "--frames", 10)
    assert (report["frames"], report["seconds"]) == (10, 0.8)
    (here / "in.raw").write_bytes(b"".join(SCREENS))
    report = anim("in.raw", "-o", "a.tap", "--mode", "interlace", "--frames", 5)
    assert (report["frames"], report["seconds"], report["machine"]) == (5, 0.2, 128)


# Output


@pytest.mark.parametrize(
    "flags", [("a.tap",), ("a.tap", "--mode", "double"), ("a.tap", "--once", "--mode", "double"), ("a.bin",)], ids=str
)
def test_the_preview_shows_each_frame_for_its_delay(here, flags):
    (here / "in.sca").write_bytes(sca(SCREENS[:5], [1, 2, 3, 250, 5]))
    anim("in.sca", "--preview", "a.gif", "-o", *flags)
    pictures, durations = zip(*gif_frames("a.gif"), strict=True)
    assert durations == (20, 40, 60, 5000, 100)
    assert (np.array(pictures) == np.array([rgb(screen) for screen in SCREENS[:5]])).all()


def test_the_preview_of_interlace_is_the_mix(here):
    (here / "in.sca").write_bytes(sca(SCREENS[:2], [3, 4]))
    anim("in.sca", "-o", "a.tap", "--mode", "interlace", "--preview", "a.gif")
    ((picture, duration),) = gif_frames("a.gif")
    assert duration == 140
    assert (picture == (rgb(SCREENS[0]).astype(int) + rgb(SCREENS[1])) // 2).all()


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("flags", [(), ("--once",), ("--second-stage", "ram")], ids=str)
def test_a_binary_unpacks_to_its_screens(here, dialect, flags):
    screens = [*SCREENS[:4], SCREENS[0]]
    (here / "in.raw").write_bytes(b"".join(screens))
    assert anim("in.raw", "-o", "a.bin", "--dialect", dialect, *flags)["outputs"] == ["a.bin", "a.asm"]
    anim("--unpack", "a.bin", "-o", "out/frames", "--dialect", dialect, *flags)
    assert files_in(here / "out/frames") == {f"frame{k:04}.scr": screen for k, screen in enumerate(screens, 1)}


def test_bare_deltas_unpack_to_screens_or_a_gif(here):
    pairs = pairwise([bytes(6912), *SCREENS[:3]])
    deltas = [retropack.compress(screen, "zx-delta", previous=previous) for previous, screen in pairs]
    (here / "all").write_bytes(b"".join(deltas))
    (here / "rest").write_bytes(b"".join(deltas[1:]))
    (here / "key.scr").write_bytes(SCREENS[0])
    anim("--unpack", "all", "--keyframe", "blank", "--dialect", "printed", "-o", "out")
    assert screens_of("out") == SCREENS[:3]
    report = anim("--unpack", "all", "--keyframe", "blank", "--dialect", "printed", "-o", "out", "--frames", 2)
    assert (report["frames"], report["warnings"]) == (2, ["out also holds older frames, from frame0003.scr on"])
    anim("--unpack", "rest", "--keyframe", "key.scr", "--dialect", "printed", "-o", "a.gif", "--fps", 10)
    for (picture, duration), screen in zip(gif_frames("a.gif"), SCREENS[:3], strict=True):
        assert (duration, picture.tobytes()) == (100, rgb(screen).tobytes())


def test_the_report_and_pipes(here):
    report = json.loads(run("anim", EXAMPLE, "-o", "-x.tap", "--json").out)
    assert list(report) == [
        *("outputs", "dialect", "machine", "frames", "seconds", "packed_size", "delta_size", "free_memory"),
        *("worst_frame", "warnings"),
    ]
    assert list(report["worst_frame"]) == ["frame", "t_states", "budget"]
    piped = run("anim", "-", "-o", "-", stdin=EXAMPLE.read_bytes())
    assert (len(piped.stdout), piped.err) == (report["packed_size"], "")
    assert piped.stdout[100:] == (here / "-x.tap").read_bytes()[100:]
    text = run("anim", EXAMPLE, "-o", "a.tap").out
    for number in (report["packed_size"], report["free_memory"], *report["worst_frame"].values()):
        assert f"{number:,}" in text


def test_a_folder_as_the_output_gets_the_inputs_name(here):
    (here / "clip.v2.scr").write_bytes(SCREENS[0])
    assert anim("clip.v2.scr", "-o", "new/out/")["outputs"] == [str(Path("new/out/clip.v2.tap"))]
    anim("clip.v2.scr", "-o", "new/out", "--machine", "sam")
    assert sorted(files_in(here / "new/out")) == ["clip.v2.asm", "clip.v2.bin", "clip.v2.tap"]
    assert "has no name" in run("anim", "-", "-o", "out/", stdin=SCREENS[0], status=2).err


def test_python_has_every_flag_and_reports_progress(here):
    flags = {option.name for option in command.params} - {"quiet", "as_json"}
    assert flags | {"progress"} == set(inspect.signature(retropack.animate).parameters)
    steps = Counter()

    @contextmanager
    def progress(doing, total):
        yield lambda: steps.update([doing])

    report = retropack.animate([EXAMPLE], "a.tap", frames=5, max_bytes=500, dither=True, progress=progress)
    assert steps["Reading frames"] >= 5 and steps["Fitting"] >= 5
    tape = (here / "a.tap").read_bytes()
    assert report == anim(EXAMPLE, "-o", "a.tap", "--frames", 5, "--max-bytes", 500, "--dither")
    assert tape == (here / "a.tap").read_bytes()
    with pytest.raises(retropack.OptionError, match="max_fps"):
        retropack.animate(EXAMPLE, "a.tap", max_fps=0)


# Refusals


def tiny_gif(frames, width=1, height=1, left=0):
    image = b"," + struct.pack("<4HB", left, left, 1, 1, 0) + b"\2\2\x44\1\0"
    return b"GIF89a" + struct.pack("<HH3B", width, height, 128, 0, 0) + bytes(6) + image * frames + b";"


def png_header(width, height):
    chunks = (b"IHDR" + struct.pack(">IIB4x", width, height, 8), b"IDAT")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


BAD_FILES = {
    "empty.scr": (b"", "empty"),
    "short.scr": (bytes(6000), "not a whole number of 6,912-byte screens"),
    "text.gif": (b"hello", "no GIF"),
    "cut.gif": (EXAMPLE.read_bytes()[:9000], "the GIF ends at 0x2328, inside frame"),
    "none.gif": (tiny_gif(0), "no frames"),
    "endless.gif": (tiny_gif(200_000), "limit of 10,000"),
    "giant.gif": (tiny_gif(1, 65535, 65535), "over the limit"),
    "growing.gif": (tiny_gif(1, left=60000), "over the limit"),
    "long.gif": (tiny_gif(5000, 4000, 4000), "pixels in all"),
    "giant.png": (png_header(100_000, 100_000), "over the limit"),
    "large.png": (png_header(9000, 9000), "over the limit"),
    "cut.png": (png_header(100, 100), "damaged or cut short"),
    "short.sca": (b"SCA\1", "inside the .sca header"),
    "huge.sca": (sca([], [])[:9] + b"\xff\xff\0\x0e\0", "65,535 frames need"),
    "wide.sca": (b"SCA\1\xff\xff" + sca(SCREENS[:1], [1])[6:], "only 256x192"),
    "packed.sca": (sca(SCREENS[:1], [1]).replace(b"\0\x0e\0", b"\1\x0e\0", 1), "type 1"),
    "old.tap": (bytes(6912), "a tape is no input"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_input_is_named_and_nothing_is_written(here, capsys, name):
    data, message = BAD_FILES[name]
    (here / name).write_bytes(data)
    error = refused(capsys, name, "-o", "a.tap", "--preview", "a.gif")
    assert error.startswith(f"error: {name}: ")
    assert message in error
    assert list(files_in(here)) == [name]


def test_the_first_frames_of_an_endless_gif_can_be_kept(here):
    (here / "a.gif").write_bytes(tiny_gif(200_000))
    assert anim("a.gif", "-o", "a.tap", "--frames", 3)["frames"] == 3


@pytest.mark.parametrize(
    "flags",
    [
        "-o a.xyz",
        "-o a.tap --mode double --machine 48",
        "-o a.tap --fps 0",
        "-o a.tap --fps nan",
        "-o a.tap --frame-size 24576",
        "-o a.tap --keyframe blank",
        "-o a.tap --preview a.tap",
        "-o - --json",
        "-o a.bin --second-stage tape",
        "-o a.bin --frame-size 1000",
        "-o a.bin --frame-size 24576 --screen-address 0xC000",
        "-o a.bin --frame-size 24576 --dialect printed",
        "-o a.bin --frame-size 24576 --preview a.gif",
        '-o a"b.bin',
        "-o a\nb.bin",
        "-o out --unpack --dither",
        "-o in.raw --unpack",
        "-o a.tap --preview out/",
        "-o a.tap --label intro",
        "-o a.tap --machine sam",
        "-o a.tap --music-time 5000",
        "-o a.tap --levels 200,100",
        "-o a.tap --background nothing",
        "-o a.sna --machine mb02",
        "-o a.bin --label 2nd",
        "-o a.bin --music in.raw",
        "-o a.bin --machine 128 --banks 5",
        "-o a.bin --machine sam --banks 4,6",
        "-o a.tap --music in.raw --music-address 33000",
    ],
)
def test_bad_usage(here, capsys, flags):
    (here / "in.raw").write_bytes(SCREENS[0])
    assert "rror: " in refused(capsys, "in.raw", *flags.split(" "), status=2)
    assert list(files_in(here)) == ["in.raw"]


def test_no_file_is_lost(here, capsys):
    (here / "in").mkdir()
    assert "holds no" in refused(capsys, "in", "-o", "a.tap")
    (here / "in/a.gif").write_bytes(EXAMPLE.read_bytes())
    (here / "a.bin").write_bytes(SCREENS[0])
    (here / "game.asm").write_text("; mine\n")
    before = files_in(here)
    assert "is an input" in refused(capsys, "in", "-o", "a.tap", "--preview", "in/a.gif", status=2)
    assert "is an input" in refused(capsys, "a.bin", "-o", "a.bin", status=2)
    assert "did not write it" in refused(capsys, "a.bin", "-o", "game.bin")
    assert "missing" in refused(capsys, "a.bin", "-o", "a.tap", "--preview", "missing/a.gif")
    assert "left over" in refused(capsys, "a.bin", "-o", "a.tap", "--mode", "interlace")
    assert "ZX0 keyframe" in refused(capsys, "--unpack", "a.bin", "-o", "out")
    assert files_in(here) == before


def damaged_copies(data, count, span):
    rng = random.Random(4)
    for _ in range(count):
        copy = bytearray(data[: rng.choice([len(data), rng.randint(1, len(data))])])
        for _ in range(rng.randint(1, 3)):
            copy[rng.randrange(min(span, len(copy)))] = rng.randrange(256)
        yield bytes(copy)


def count_refusals(function, inputs, *args):
    refusals = 0
    for data in inputs:
        try:
            function(data, *args)
        except retropack.Error:
            refusals += 1
    return refusals


def test_damage_raises_only_our_errors():
    assert count_refusals(read_sca, damaged_copies(sca(SCREENS[:2], [1, 1]), 300, 16)) > 100
    for settings in (Settings(dialect, second_stage=stage) for dialect in DIALECTS for stage in (None, "ram")):
        packed = Flat(settings, Encoder(), "a.bin").pack([Frame((screen,), 1) for screen in SCREENS[:3]]).files[".bin"]
        assert count_refusals(read_binary, damaged_copies(packed, 60, 9999), settings, None) > 20
    for kind in ("GIF", "PNG"):
        file = save(io.BytesIO(), [rgb(screen)[128:160, :64] for screen in SCREENS[:3]], format=kind)
        assert count_refusals(lambda data: list(read_pictures(data)), damaged_copies(file.getvalue(), 60, 9999)) > 20
