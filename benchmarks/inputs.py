"""What is measured: the project's own examples, or the files in a folder that the user names."""

import io
import math
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
sys.path.append(str(EXAMPLES))
# A folder may sort its files by console. In one that does not, every file serves for each of these patterns.
SORTED = ("gba", "snes", "dos", "spectrum")
ANY_BYTES = ("gba/*", "dos/slab*", "snes/*.chr", "snes/*.map")

folder: Path | None = None
used: dict[str, tuple[str, int, int]] = {}  # for each pattern asked for: where from, how many files, how many bytes


def named_files(pattern: str) -> dict[str, bytes]:
    """The user's files that fit the pattern, or the examples where there are none."""
    files = {path.name: path.read_bytes() for path in _users_paths(pattern) if path.is_file() and path.stat().st_size}
    source = "the named folder" if files else "the project's examples"
    files = files or {name.name: data for name, data in _examples().items() if name.match(pattern)}
    used[pattern] = (source, len(files), sum(map(len, files.values())))
    return files


def example(name: str) -> bytes:
    return _examples()[PurePosixPath(name)]


def _users_paths(pattern: str) -> list[Path]:
    if folder is None:
        return []
    if any((folder / name).is_dir() for name in SORTED):
        return sorted(folder.glob(pattern))
    if pattern in ANY_BYTES:
        return sorted(folder.glob("[!.]*"))
    suffix = PurePosixPath(pattern).suffix
    return sorted(folder.glob(f"*{suffix}")) if suffix else []


@cache
def _examples() -> dict[PurePosixPath, bytes]:
    return {PurePosixPath(name): data for name, data in _draw_examples()}


def _draw_examples() -> Iterator[tuple[str, bytes]]:
    import art
    import make_gif
    import make_rom
    from PIL import Image, ImageFilter

    scene = make_gif.draw_frame(5)
    # A blurred and dithered picture stands in for painted art, which repeats far less than the drawn tiles do.
    painting = Image.blend(scene.filter(ImageFilter.GaussianBlur(3)), scene.filter(ImageFilter.GaussianBlur(24)), 0.5)
    dithered = painting.quantize(palette=painting.quantize(48))
    rng = random.Random(1)
    bell = (128 + 100 * math.sin(t / 5) * math.sin(t / 37) * 0.9998**t + rng.gauss(0, 1.5) for t in range(16000))
    yield "gba/bell.raw", bytes(map(round, bell))
    yield "gba/map.raw", make_rom.screen_map()
    yield "gba/painting.raw", dithered.tobytes()
    yield "gba/palette.raw", art.palette(256)
    yield "gba/scene.raw", scene.quantize().tobytes()
    yield "gba/text.raw", (EXAMPLES / "art.py").read_bytes()
    yield "gba/tiles4.raw", art.gba_tiles(256)
    yield "gba/tiles8.raw", art.tile_bank(64)
    yield "dos/slab0.raw", art.tile_bank(192)
    yield "dos/slab1.raw", dithered.tobytes()
    yield "snes/rings.chr", art.snes_tiles(128)
    yield "snes/painting.chr", painting.convert("1").tobytes()
    for width, height in ((32, 28), (64, 32), (64, 64)):
        yield f"snes/hills{width}x{height}.map", art.tilemap(width, height)
    png = io.BytesIO()
    scene.save(png, "PNG")
    yield "snes/lighthouse.png", png.getvalue()
    yield "spectrum/lighthouse.gif", (EXAMPLES / "lighthouse.gif").read_bytes()
    yield "spectrum/ball.frames", b"".join(map(art.spectrum_screen, range(30)))
    yield "spectrum/stills/ball.scr", art.spectrum_screen(0)
    yield "spectrum/stills/painting.scr", painting.convert("1").tobytes() + bytes([0x47] * 768)


def awkward_inputs(size: int) -> dict[str, bytes]:
    rng = random.Random(1)
    return {
        "zeros": bytes(size),
        "period 3": (b"abc" * size)[:size],
        "two symbols": bytes(rng.choices(b"\x00\x11", k=size)),
        "random": rng.randbytes(size),
    }
