"""`--max-bytes`, `--fit` and `--max-fps`: what is dropped, and that the report and the preview tell the truth."""

import random
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageSequence
from spectrum_boards import loaded
from spectrum_support import DIALECTS, EXAMPLE, anim, bulky, check_ticks, make, rolling
from support import SHARED, frames_of, needs_shared, run

from retropack.graphics.zx_screen import PALETTE, to_pixels

WHITE_ON_BLACK = b"\x47" * 768


def rgb(screen):
    return np.array(PALETTE, np.uint8)[to_pixels(screen)]


def wrong_pixels(shown, wanted):
    return [int((rgb(a) != rgb(b)).any(axis=2).sum()) for a, b in zip(shown, wanted, strict=True)]


def unpacked(here, *flags):
    anim("--unpack", "out.bin", "-o", "back", *flags)
    return [path.read_bytes() for path in sorted((here / "back").iterdir())]


def preview_by_tick(path):
    with Image.open(path) as gif:
        for frame in ImageSequence.Iterator(gif):
            yield from [np.asarray(frame.convert("RGB"))] * (frame.info["duration"] // 20)


def waves(count):
    """Screens in which every cell moves in every frame."""
    y, x = np.ogrid[:192, :256]
    screens = []
    for k in range(count):
        turn = 2 * np.pi * k / 500
        ink = np.sin(x / 9 + 23 * turn) + np.sin(y / 7 - 17 * turn) + np.sin(x / 31 + 5 * turn) * np.cos(y / 23) > 0
        lines = np.packbits(ink, axis=1).reshape(3, 8, 8, 32).swapaxes(1, 2)
        screens.append(lines.tobytes() + bytes(0x41 + (cell // 32 + k // 20) % 7 for cell in range(768)))
    return screens


@needs_shared
def test_swirl_in_half_its_size(here):
    report = anim(SHARED / "corpus/spectrum/swirl.gif", "-o", "out.bin", "--max-bytes", 34000)
    assert report["delta_size"] <= 34000
    assert sum(wrong_pixels(unpacked(here), frames_of("swirl"))) == report["wrong_pixels"] <= 26000


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_budget_is_spent_and_the_loop_closes(here, dialect):
    screens = rolling(16)
    flags = ("--dialect", dialect, "--preview", "a.gif")
    most = make(here, screens, [2] * 16, *flags)["delta_size"] * 2 // 3
    report = make(here, screens, [2] * 16, *flags, "--max-bytes", most)
    assert 0.9 * most <= report["delta_size"] <= most
    seen = [moments[0] for moments in loaded(here / "out.tap", 48).watch(96, [69000])][1::2]
    assert seen[0] == screens[0]
    assert seen == seen[:16] * 3
    assert sum(wrong_pixels(seen[:16], screens)) == report["wrong_pixels"] > 0
    assert np.array_equal(list(preview_by_tick("a.gif"))[::2], list(map(rgb, seen[:16])))


def test_nothing_is_lost_if_everything_fits(here):
    make(here, rolling(6), [2] * 6)
    plain = (here / "out.tap").read_bytes()
    assert make(here, rolling(6), [2] * 6, "--fit", "--max-bytes", 30000)["wrong_pixels"] == 0
    assert (here / "out.tap").read_bytes() == plain


def test_what_stays_is_drawn_and_what_flickers_is_dropped(here):
    """In every frame, ten single pixels come to stay, and a hundred bytes of four pixels flash once."""
    places = random.Random(1).sample(range(0, 6144, 2), 3000)
    screens = []
    for k in range(25):
        screen = bytearray(6144)
        for at in places[: 10 * k]:
            screen[at] = 1
        for at in places[300 + 100 * k : 400 + 100 * k] if k else ():
            screen[at] = 15
        screens.append(bytes(screen) + WHITE_ON_BLACK)
    make(here, screens, [5] * 25, "--max-bytes", 1500, "--once", output="out.bin")
    shown = unpacked(here, "--once")
    assert all(screen[at] == 1 for k, screen in enumerate(shown) for at in places[: 10 * k])
    assert shown[-1] == screens[-1]


def test_one_pixel_does_not_stay_wrong_beside_a_storm(here):
    screens = [bytes([k >= 10]) + screen[1:6144] + WHITE_ON_BLACK for k, screen in enumerate(bulky(100, 300))]
    make(here, screens, [2] * 100, "--max-bytes", 3000, output="out.bin")
    assert all(screen[0] for screen in unpacked(here)[35:])


def check_as_previewed(here, machine, mode, ticks, delay):
    """Each frame is whole by the end of its time or, with two screens, from its first tick's picture on."""
    preview = list(preview_by_tick("a.gif"))
    assert len(preview) == ticks
    emulator = loaded(here / "out.tap", machine)
    for tick, (early, late) in enumerate(emulator.watch(ticks + 2 * delay, (14000, emulator.frame_time - 100))):
        assert mode == "single" or early == late
        if mode == "double" or tick % delay == delay - 1:
            assert np.array_equal(rgb(late), preview[tick % ticks]), f"tick {tick}"
    return preview


def test_twenty_seconds_of_full_screen_fit_a_128k_with_no_frame_late(here):
    screens = waves(500)
    report = make(here, screens, [2] * 500, "--machine", 128, "--fit", "--preview", "a.gif")
    assert (report["seconds"], report["warnings"]) == (20, [])
    assert report["free_memory"] < 5000
    preview = check_as_previewed(here, 128, "single", 1000, 2)
    assert sum(not np.array_equal(*pair) for pair in pairwise(preview)) > 400
    assert report["wrong_share"] < 0.7 * np.mean(wrong_pixels([screens[0]] * 50, screens[::10])) / 256 / 192


@pytest.mark.parametrize(
    ("machine", "mode", "flags"),
    [
        (48, "single", ("--dialect", "code")),
        (128, "double", ()),
        (128, "double", ("--second-stage", "ram")),
        ("pentagon512", "double", ("--music", "a.psg")),
        ("mb02", "single", ("--dialect", "printed")),
    ],
    ids=str,
)
def test_fit_spreads_frames_that_would_be_late(here, machine, mode, flags):
    (here / "a.psg").write_bytes(b"PSG\x1a".ljust(16, b"\0") + b"".join(bytes((255, 0, k, 13, 1)) for k in range(50)))
    screens, flags = waves(12), ("--machine", machine, "--mode", mode, *flags)
    assert make(here, screens, [1] * 12, *flags, "--fit", "--preview", "a.gif")["warnings"] == []
    check_as_previewed(here, machine, mode, 12, 1)


def test_fit_keeps_interlaced_fields_on_time(here):
    assert make(here, waves(12), [1] * 12, "--mode", "interlace", "--fit", "--preview", "a.gif")["warnings"] == []
    seen = list(loaded(here / "out.tap", 128).watch(24, (14000, 70800)))
    assert all(early == late for early, late in seen)
    mixes = [(rgb(a).astype(int) + rgb(b)) // 2 for (a, _), (b, _) in zip(seen[::2], seen[1::2], strict=True)]
    assert np.array_equal(mixes, list(preview_by_tick("a.gif"))[::2] * 2)


@pytest.mark.parametrize("delays", [[2, 1, 2] * 4, [2, 1, 2] * 3, [1] * 9], ids=["even", "odd", "quick"])
@pytest.mark.parametrize("flags", [(), ("--once",)], ids=str)
def test_interlaced_frames_of_one_tick_still_use_their_time(here, delays, flags):
    """Such a frame shows only one field, so the other's next delta would hold two frames' changes."""
    first, *rest = (Image.fromarray(rgb(screen)) for screen in waves(len(delays)))
    first.save("in.png", save_all=True, append_images=rest, duration=[20 * delay for delay in delays])
    report = anim("in.png", "-o", "out.tap", "--mode", "interlace", "--machine", "mb02", "--fit", *flags)
    assert report["warnings"] == []
    assert report["worst_frame"]["t_states"] > 0.65 * report["worst_frame"]["budget"]
    assert report["delta_size"] > 600 * len(delays)


@pytest.mark.parametrize("mode", ["single", "double"])
def test_closing_a_loop_costs_only_its_last_frames(here, mode):
    """No frame has time to spare for the way back, which itself takes several frames' time."""
    flags = ("--machine", "mb02", "--mode", mode, "--fit", "--preview", "a.gif")
    make(here, waves(41), [1] * 41, *flags, "--once")
    straight = list(preview_by_tick("a.gif"))
    assert make(here, waves(41), [1] * 41, *flags)["warnings"] == []
    assert np.array_equal(check_as_previewed(here, "mb02", mode, 41, 1)[:28], straight[:28])


def test_the_second_stage_takes_no_time_from_drawing(here):
    screens = [*waves(10), *rolling(10)]
    plain, staged = (
        make(here, screens, [2] * 20, "--machine", 128, "--fit", "--preview", "a.gif", *flags)
        for flags in ((), ("--second-stage", "ram"))
    )
    assert (staged["wrong_pixels"], staged["warnings"]) == (plain["wrong_pixels"], [])
    assert staged["delta_size"] < plain["delta_size"]
    check_as_previewed(here, 128, "single", 40, 2)


@pytest.mark.parametrize("flags", [("--machine", 48), ("--machine", 128), ("--machine", "sam")], ids=str)
def test_a_binary_can_be_fitted(here, flags):
    banks = () if 48 in flags else ("--banks", 4)
    report = make(here, waves(24), [4] * 24, *flags, *banks, "--fit", output="out.bin")
    room = 0x4000 if banks else 0xA000
    assert 0.6 * room < report["delta_size"] < room
    assert report["warnings"] == []


def test_a_budget_too_small_for_a_still_is_refused(here):
    assert "even with no change" in run("anim", EXAMPLE, "-o", "a.bin", "--max-bytes", 10, status=1).err


def test_max_fps_drops_frames_and_keeps_the_running_time(here):
    screens = rolling(12)
    report = make(here, screens, [1] * 11 + [9], "--max-fps", 12.5)
    assert (report["frames"], report["seconds"]) == (4, 0.4)
    check_ticks(loaded(here / "out.tap", 48), "single", [screens[k] for k in (0, 4, 8, 11)], [4, 4, 4, 8])
    assert make(here, screens, [5] * 12, "--max-fps", 12.5)["frames"] == 12


def test_the_report_gives_the_error(here):
    done = run("anim", EXAMPLE, "-o", "a.tap", "--frames", 8, "--max-bytes", 900)
    assert "pixels are wrong over all the frames" in done.out
