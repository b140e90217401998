"""How clips look once converted: levels, hues, scaling, dithers, and a GIF's disposal."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence
from spectrum_support import rolling

import retropack
from retropack.graphics.zx_screen import PALETTE, to_pixels
from retropack.spectrum.request import PATTERNS

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def ball(back, front, blur=1):
    frames = []
    for k in range(3):
        frame = Image.new("RGB", (256 * blur, 192 * blur), back)
        ImageDraw.Draw(frame).ellipse([blur * value for value in (21 + 20 * k, 61, 83 + 20 * k, 123)], front)
        frames.append(frame.reduce(blur))
    return frames


def played(frames, source="in.png", **options):
    if frames:
        frames[0].save(source, save_all=True, append_images=frames[1:], duration=100)
    retropack.animate(source, ".", preview="out.gif", **options)
    with Image.open("out.gif") as gif:
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]


def colours(frames):
    return {colour for frame in frames for _, colour in frame.getcolors()}


@pytest.mark.parametrize("mono", [False, True])
@pytest.mark.parametrize(("back", "front"), [((20, 24, 40), (70, 80, 100)), ((200, 200, 190), (240, 240, 240))])
def test_a_dim_or_pale_clip_is_stretched(here, back, front, mono):
    shown = played(ball(back, front), mono=mono)
    assert len(shown) == 3
    assert all(sum(frame.getpixel((72, 92))) > sum(frame.getpixel((8, 8))) + 300 for frame in shown)
    assert len(played(ball(back, front), mono=True, levels="off")) == 1


def test_levels_hold_for_the_whole_clip_and_can_be_set(here):
    frames = [*ball(BLACK, (30, 30, 30))[:1], *ball(BLACK, (100, 100, 100))[1:2]]
    assert [frame.getbbox() is None for frame in played(frames, mono=True)] == [True, False]
    assert [frame.getbbox() is None for frame in played(frames, mono=True, levels="0,40")] == [False, False]


@pytest.mark.parametrize("options", [{}, {"dither": True}, {"mode": "interlace"}, {"machine": "sam"}], ids=str)
def test_no_hue_appears_that_the_source_lacks(here, options):
    blues = colours(played(ball((30, 60, 160), WHITE, blur=4), **options))
    assert all(blue >= max(red, green) for red, green, blue in blues)
    if "machine" not in options:
        greys = colours(played(ball(BLACK, (118, 110, 100)), **options))
        assert {len(set(colour)) for colour in greys} == {1} and len(greys) > 1


@pytest.mark.parametrize(("colour", "wanted"), [((90, 170, 230), (0, 215, 215)), ((25, 40, 110), (0, 0, 215))])
def test_a_soft_colour_keeps_its_hue(here, colour, wanted):
    assert played(ball(colour, WHITE), levels="off")[0].getpixel((8, 8)) == wanted


@pytest.mark.parametrize(
    ("scale", "box"),
    [
        ("fit", (112, 80, 144, 112)),
        ("fill", (96, 64, 160, 128)),
        ("crop", (96, 64, 160, 128)),
        ("stretch", (112, 64, 144, 128)),
    ],
)
def test_scales(here, scale, box):
    picture = Image.new("RGB", (512, 192))
    picture.paste(WHITE, (224, 64, 288, 128))
    assert played([picture], scale=scale)[0].getbbox() == box


def test_fill_enlarges_and_crop_does_not(here):
    small = [Image.new("RGB", (64, 16), WHITE)]
    assert played(small, scale="fill")[0].getbbox() == (0, 0, 256, 192)
    assert played(small, scale="crop")[0].getbbox() == (96, 88, 160, 104)


@pytest.mark.parametrize("background", ["red", "FF0000", "#f00", "255, 0, 0", (255, 0, 0)], ids=str)
def test_the_background_lies_around_and_behind(here, background):
    picture = Image.new("RGBA", (64, 64), (0, 255, 0, 0))
    picture.paste((*WHITE, 255), (0, 0, 32, 64))
    (shown,) = played([picture], background=background)
    assert [shown.getpixel((x, 90)) for x in (8, 60, 200)] == [(255, 0, 0), WHITE, (255, 0, 0)]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_dither_holds_still_and_keeps_the_tone(here, pattern):
    frames = ball((128, 128, 128), WHITE)
    frames.insert(1, Image.new("RGB", (256, 192)))  # so that every cell is converted again
    frames.insert(0, frames[1])
    _, first, _, second, _ = map(np.asarray, played(frames, pattern=pattern, mono=True))
    assert (first[:, 128:] == second[:, 128:]).all()
    assert abs(first[:, 128:].mean() - 128) < 10


def test_a_gif_is_cleared_to_transparent_whatever_its_background(here):
    def frame(left, disposal):
        out = io.BytesIO()
        Image.new("L", (64, 64)).save(out, "GIF")
        data = out.getvalue()
        pixels = data[data.index(b",", 13 + (6 << (data[10] & 7))) + 10 : -1]
        return (
            b"!\xf9\x04" + bytes([disposal << 2, 10, 0, 0, 0]) + b"," + struct.pack("<4HB", left, 0, 64, 64, 0) + pixels
        )

    header = b"GIF89a" + struct.pack("<HHBBB", 256, 192, 0x80, 1, 0) + bytes([*WHITE, 255, 0, 0])
    (here / "in.gif").write_bytes(header + frame(0, 2) + frame(64, 1) + frame(128, 3) + frame(192, 1) + b";")
    shown = played(None, "in.gif")
    assert colours(shown) == {BLACK, WHITE}
    lit = [[left for left in range(0, 256, 64) if frame.getpixel((left, 0)) == WHITE] for frame in shown]
    assert lit == [[0], [64], [64, 128], [64, 192]]


@pytest.mark.parametrize("level", [0xC0, 0xCD])
def test_every_emulators_level_gives_the_same_screen(here, level):
    ours = np.array(PALETTE, np.uint8)[to_pixels(rolling(1)[0])]
    theirs = Image.fromarray(np.where(ours == 0xD7, np.uint8(level), ours))
    assert (np.asarray(played([theirs], dither=True)[0]) == ours).all()
    Image.fromarray(ours).save("ours.png")
    assert retropack.from_png((here / "in.png").read_bytes(), "zx") == retropack.from_png(
        (here / "ours.png").read_bytes(), "zx"
    )
