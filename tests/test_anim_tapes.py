"""Tapes, loaded by the real ROM and played with contention in skoolkit's simulator."""

import random
import re

import pytest
from spectrum_support import (
    DIALECTS,
    EXAMPLE,
    FRAME_TIME,
    MODES,
    Spectrum,
    anim,
    as_frames,
    bulky,
    check_playback,
    make,
    rolling,
    sca,
    scrolling_noise,
)
from support import ROOT, SHARED, frames_of, needs_shared, run

from retropack.spectrum import sources, tap
from retropack.spectrum.animation import Reading
from retropack.spectrum.dialects import tape_symbols
from retropack.spectrum.report import OVERHEAD, TICK_OVERHEAD

STOP_REPORT = 0x1303  # where the 48K ROM reports that a program has ended


def play(here, machine, mode, screens, delays, *flags, **options):
    report = make(here, screens, delays, "--machine", machine, "--mode", mode, *flags)
    assert report["warnings"] == []
    return report, check_playback(here / "out.tap", machine, mode, *as_frames(mode, screens, delays), **options)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("machine", "mode"), [(48, "single"), *((128, mode) for mode in MODES)])
def test_every_dialect_and_mode(here, dialect, machine, mode):
    screens = rolling(7)
    screens.insert(3, screens[2])  # a frame that changes nothing, which leaves an odd number that do
    play(here, machine, mode, screens, [1, 1, 2, 1, 5, 1, 1, 3], "--dialect", dialect, rounds=3)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("stage", [(), ("--second-stage", "tape"), ("--second-stage", "ram")], ids=str)
def test_every_bank_is_used(here, mode, stage):
    screens = [screen[:2500] + bytes([k + 1, 7, 9]) * 40 + screen[2620:] for k, screen in enumerate(bulky(176, 500))]
    report, _ = play(here, 128, mode, screens, [1] * 176, *stage)
    assert report["delta_size"] > 5 * 16384
    assert report["free_memory"] < 32768


def test_the_48k_can_be_filled(here):
    report, _ = play(here, 48, "single", bulky(97, 400), [1] * 97)
    assert report["free_memory"] < 1000


def test_the_second_stage_shortens_the_tape_or_frees_memory(here):
    screens, delays = rolling(30), [2] * 30
    plain = make(here, screens, delays, "--dialect", "printed")
    # Real pulses, from a tape that does not wait for the unpacker.
    flags = ("--dialect", "printed", "--second-stage")
    shorter, _ = play(here, 48, "single", screens, delays, *flags, "tape", config=("fast-load=0", "pause=0"))
    roomier, _ = play(here, 48, "single", screens, delays, *flags, "ram")
    assert shorter["packed_size"] < 0.7 * plain["packed_size"]
    assert roomier["free_memory"] > plain["free_memory"] + 0.2 * plain["delta_size"]


@pytest.mark.parametrize(("machine", "mode"), [(48, "single"), *((128, mode) for mode in MODES)])
@pytest.mark.parametrize("count", [2, 6, 7])
def test_once_returns_to_basic(here, machine, mode, count):
    screens = rolling(count * (2 if mode == "interlace" else 1))
    _, spectrum = play(here, machine, mode, screens, [2] * len(screens), "--once", rounds=1)
    spectrum.run_to("finish", 2)
    spectrum.run_to(0x2D2B, 1)  # where USR returns to
    assert spectrum.shown() == screens[-2 if mode == "interlace" else -1]
    spectrum.run(-1, spectrum.time + 50 * FRAME_TIME[machine])
    memory = spectrum.sim.memory
    assert memory[23610] == 255  # 0 OK
    assert (memory[23621], memory[23622]) == (10, 0)  # in line 10
    ticks = memory[23672]
    spectrum.run(-1, spectrum.time + 5 * FRAME_TIME[machine])
    assert memory[23672] == (ticks + 5) % 256  # the ROM has its interrupts back


def test_basic_survives_full_banks(here):
    report, spectrum = play(here, 128, "single", bulky(218, 500), [1] * 218, "--once", rounds=1)
    assert report["free_memory"] < 3000
    spectrum.run(-1, spectrum.time + 50 * FRAME_TIME[128])
    assert (spectrum.sim.memory[23610], spectrum.sim.memory[23621]) == (255, 10)


def test_a_delta_too_slow_to_unpack_stays_plain(here):
    screens = rolling(12)
    screens[5] = screens[5][:1000] + bytes(random.Random(1).choices(range(1, 5), k=1500)) + screens[5][2500:]
    plain = make(here, screens, [1] * 12, "--dialect", "printed")
    report, _ = play(here, 48, "single", screens, [1] * 12, "--dialect", "printed", "--second-stage", "ram")
    assert report["delta_size"] < plain["delta_size"]


@pytest.mark.parametrize("mode", MODES)
def test_one_frame_is_a_still(here, mode):
    screens = rolling(2 if mode == "interlace" else 1)
    play(here, 128, mode, screens, [1] * len(screens), rounds=4)


@pytest.mark.parametrize("name", ["out.tzx", "out.sna"])
@pytest.mark.parametrize(("machine", "mode"), [(48, "single"), *((128, mode) for mode in MODES)])
def test_files_for_emulators(here, name, machine, mode):
    screens = bulky(60 if machine == 48 else 200, 500)  # enough to reach every bank
    delays = [1] * len(screens)
    (here / "in.sca").write_bytes(sca(screens, delays, border=3))
    anim("in.sca", "-o", name, "--machine", machine, "--mode", mode)
    assert check_playback(here / name, machine, mode, *as_frames(mode, screens, delays)).snap.border == 3


@pytest.mark.parametrize("machine", [48, 128])
def test_a_snapshot_that_plays_once_keeps_its_last_frame(here, machine):
    screens = rolling(4)
    make(here, screens, [1] * 4, "--machine", machine, "--once", output="out.sna")
    spectrum = check_playback(here / "out.sna", machine, "single", screens, [1] * 4, rounds=1)
    spectrum.run(-1, spectrum.time + 20 * FRAME_TIME[machine])
    assert spectrum.shown() == screens[-1]
    assert spectrum.sim.memory[spectrum.pc] == 0x76  # HALT


@pytest.mark.parametrize("mode", MODES)
def test_earlier_frames_serve_as_prefixes(here, mode):
    report, _ = play(here, 128, mode, scrolling_noise(), [1] * 24, "--second-stage", "ram")
    assert report["delta_size"] < 3 * 600 + 24 * 40


def test_a_48k_tape_plays_on_a_128k(here):
    make(here, bulky(90, 400), [1] * 90)
    check_playback(here / "out.tap", 128, "single", bulky(90, 400), [1] * 90)


def test_a_128k_tape_stops_on_a_48k(here):
    make(here, rolling(2), [1, 1], "--machine", 128)
    assert Spectrum(here / "out.tap", 48, start=STOP_REPORT).snap.ram()[23610 - 16384] == 3  # Out of memory


def test_a_damaged_block_is_a_loading_error(here):
    make(here, rolling(2), [1, 1])
    tape = bytearray((here / "out.tap").read_bytes())
    tape[-5] ^= 1
    (here / "out.tap").write_bytes(tape)
    assert Spectrum(here / "out.tap", 48, start=STOP_REPORT).snap.ram()[23610 - 16384] == 26


def test_the_border_is_kept(here):
    (here / "in.sca").write_bytes(sca(rolling(2), [1, 1], border=5))
    anim("in.sca", "-o", "out.tap")
    assert Spectrum(here / "out.tap", 48).snap.border == 5


def test_the_name_is_plain_text(here):
    make(here, rolling(1), [1])
    anim("in.sca", "-o", "é\x7f日本 long name.TAP")
    assert tap.payloads((here / "é\x7f日本 long name.TAP").read_bytes())[0][1:11] == b"???? long "


@pytest.mark.parametrize("mode", MODES)
def test_the_example_at_50_frames_a_second(here, mode):
    assert anim(EXAMPLE, "-o", "out.tap", "--mode", mode)["warnings"] == []
    reading = Reading(interlace=mode == "interlace")
    frames = sources.read_animation([(EXAMPLE, EXAMPLE.read_bytes())], reading).frames
    screens = [frame.screens if mode == "interlace" else frame.screens[0] for frame in frames]
    assert len(set(screens)) == 40
    check_playback(here / "out.tap", 48 if mode == "single" else 128, mode, screens, [1] * 40)


# Every sixth frame lasts 50 ms and the rest 40, which adds a tick in every twelve frames.
SWIRL_DELAYS = [2, 2, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2] * 8


@needs_shared
@pytest.mark.parametrize(
    ("name", "machine", "mode", "flags"),
    [
        *((name, 48, "single", ("--dialect", dialect)) for name in ("arcs.gif", "portal.sca") for dialect in DIALECTS),
        ("arcs.gif", 128, "double", ()),
        ("portal.sca", 128, "double", ()),
        ("swirl.gif", 128, "single", ()),
        ("swirl.gif", 128, "double", ()),
        ("swirl.gif", 128, "single", ("--second-stage", "tape")),
        ("swirl.gif", 128, "single", ("--dialect", "code")),
    ],
    ids=str,
)
def test_the_corpus(here, name, machine, mode, flags):
    path = SHARED / "corpus/spectrum" / name
    rate = ("--fps", 50) if name == "arcs.gif" else ()  # its own delays are the kind that browsers slow down
    anim(path, "-o", "out.tap", "--machine", machine, "--mode", mode, *rate, *flags)
    screens = frames_of(path.stem)
    delays = {"arcs": [1] * 59, "portal": [4] * 12, "swirl": SWIRL_DELAYS}[path.stem]
    check_playback(here / "out.tap", machine, mode, screens, delays)


@needs_shared
def test_the_second_stage_makes_swirl_fit_in_the_printed_dialect(here):
    flags = (SHARED / "corpus/spectrum/swirl.frames", "-o", "out.tap", "--machine", 128, "--dialect", "printed")
    assert "--second-stage ram" in run("anim", *flags, status=1).err
    anim(*flags, "--second-stage", "ram", "--fps", 12.5)
    check_playback(here / "out.tap", 128, "single", frames_of("swirl"), [4] * 96)


def test_the_overheads_allowed_for_cover_the_script(here):
    make(here, rolling(4), [3] * 4, "--mode", "double")
    spectrum = Spectrum(here / "out.tap", 128)
    frame = FRAME_TIME[128]
    for _ in range(4):
        spectrum.run_to("draw")
        before = spectrum.time % frame
        spectrum.run_to("drawn")
        drawn = spectrum.time
        spectrum.run_to("step_wait")
        assert before + spectrum.time - drawn <= OVERHEAD
        spectrum.run_to("tick")
        spectrum.run_to("step_wait")
        assert spectrum.time % frame <= TICK_OVERHEAD + 40  # with the rest of one turn of the waiting loop


def test_the_manual_gives_the_address_where_playing_starts():
    assert f"address {tape_symbols()['play']}," in (ROOT / "docs/anim.md").read_text("utf-8")


def test_a_slow_frame_is_named_and_still_drawn(here):
    screens = rolling(5)
    screens[2] = screens[3] = bulky(1, 4900)[0]
    report = make(here, screens, [1, 1, 1, 3, 1], "--mode", "double")
    assert re.fullmatch(r"frames? .*3.*: too slow for the delay; .* of 69,808 T-states", report["warnings"][0])
    assert report["worst_frame"]["t_states"] > report["worst_frame"]["budget"]
    seen = [moments[0] for moments in Spectrum(here / "out.tap", 128).watch(12, [14000])]
    assert list(dict.fromkeys(seen)) == list(dict.fromkeys(screens))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_frames_without_a_warning_are_on_time_from_contended_memory(here, dialect):
    size = {"code": 4450, "compact": 2250}.get(dialect, 2400)
    screens = bulky(7 if dialect == "code" else 44, size)
    report, _ = play(here, 128, "single", screens, [1] * len(screens), "--dialect", dialect, rounds=1)
    assert report["worst_frame"]["t_states"] > 0.7 * report["worst_frame"]["budget"]


def test_a_refusal_gives_the_excess_and_flags_that_do_fit(here):
    (here / "in.raw").write_bytes(b"".join(rolling(100)))
    flags = ["in.raw", "-o", "out.tap", "--dialect", "printed"]
    message = run("anim", *flags, status=1).err
    assert not (here / "out.tap").exists()
    excess, remedies = re.fullmatch(r"error: .* is ([\d,]+) bytes too large .* fits with (.*)\n", message).groups()
    remedies = remedies.split(", or ")
    assert remedies[:3] == ["--machine 128", "--dialect compact", "--second-stage ram"]
    reports = [anim(*flags, *remedy.split()) for remedy in remedies]
    assert 0 < reports[0]["delta_size"] - int(excess.replace(",", "")) < 40960
    run("anim", *flags, "--frames", reports[-1]["frames"] + 1, status=1)


def test_one_screen_is_offered_where_two_do_not_fit(here):
    (here / "in.raw").write_bytes(b"".join(bulky(113, 1000)))
    flags = ["in.raw", "-o", "out.tap"]
    remedy = re.search(r"fits with (.*?),", run("anim", *flags, "--mode", "double", status=1).err)[1]
    assert "--mode single" in remedy
    assert anim(*flags, *remedy.split())["frames"] == 113
