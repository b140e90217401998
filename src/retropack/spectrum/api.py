"""`animate`: all of `retropack anim`, from the options to the files."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, SupportsIndex, TypeAlias, cast

from retropack.codecs.codec import Facts
from retropack.core.errors import DataError, LimitError
from retropack.core.files import file_named, read_file, read_stream, same_file, spare_foreign, spare_inputs, write_files
from retropack.core.numbers import whole
from retropack.spectrum import making, music, request, sources
from retropack.spectrum.animation import MARK, MAX_FRAMES, SCREEN_ADDRESS, SCREEN_SIZE, Reading, Settings
from retropack.spectrum.binary import read_binary
from retropack.spectrum.machines import SMALLEST
from retropack.spectrum.making import Progress
from retropack.spectrum.memory import LOWEST, PLAYER, TOP
from retropack.spectrum.report import beside
from retropack.spectrum.request import Rate, refusal

Name: TypeAlias = str | os.PathLike[str]
STREAM = Path("-")  # what an open file is called in messages and in the report
LONGEST_MUSIC_TIME = 50_000
PLAYER_ROOM = 0x800  # a module must leave at least this much at PLAYER


def animate(
    inputs: Name | BinaryIO | Iterable[Name | BinaryIO],
    output: Name | BinaryIO,
    *,
    preview: Name | None = None,
    dialect: str = "compact",
    machine: SupportsIndex | str | None = None,
    mode: str = "single",
    second_stage: str | None = None,
    once: bool = False,
    fit: bool = False,
    max_bytes: SupportsIndex | None = None,
    fps: Rate | None = None,
    max_fps: Rate | None = None,
    frames: SupportsIndex | None = None,
    scale: str = "fit",
    background: str | Sequence[SupportsIndex] | None = None,
    levels: str | Sequence[SupportsIndex] = "auto",
    mono: bool = False,
    dither: bool = False,
    pattern: str | None = None,
    music: Name | None = None,
    music_address: SupportsIndex | None = None,
    music_time: SupportsIndex | None = None,
    label: str | None = None,
    banks: str | Iterable[SupportsIndex] | None = None,
    frame_size: SupportsIndex = SCREEN_SIZE,
    screen_address: SupportsIndex = SCREEN_ADDRESS,
    unpack: bool = False,
    keyframe: Name | BinaryIO | None = None,
    progress: Progress = lambda doing, total: nullcontext(lambda: None),
) -> Facts:
    """Make an animation, write its files and return its report. The keywords are the flags of `retropack anim`.

    An input may be an open binary file, and so may the output, which then gets a .tap. `progress(doing, total)` is
    entered for each long stage, and what it yields is called after each step; `total` is None if it is not known.
    """
    given = [inputs] if isinstance(inputs, str | os.PathLike) or hasattr(inputs, "read") else list(inputs)
    if not given:
        raise refusal("there is no input")
    target = _path(output)
    is_folder = isinstance(output, str | os.PathLike) and (os.fspath(output).endswith(("/", os.sep)) or target.is_dir())
    settings = Settings(
        dialect=request.choice("dialect", dialect, request.DIALECTS),
        mode=request.choice("mode", mode, request.MODES),
        second_stage=None if second_stage is None else request.choice("second_stage", second_stage, request.STAGES),
        once=bool(once),
        frame_size=request.number("frame_size", frame_size, 1, TOP - 1),
        screen_address=request.number("screen_address", screen_address, 0, TOP - 1),
        label=None if label is None else request.label(label),
    )
    reading = Reading(
        fps=request.rate("fps", fps),
        max_fps=request.rate("max_fps", max_fps),
        frames=None if frames is None else request.number("frames", frames, 1, MAX_FRAMES),
        mono=bool(mono),
        pattern=request.choice("pattern", pattern or "bayer", request.PATTERNS) if dither or pattern else None,
        scale=request.choice("scale", scale, request.SCALES),
        background=request.colour(background),
        levels=request.levels(levels),
    )
    if unpack:
        packing = {"preview": preview, "mode": settings.mode != "single", "fit": fit, "max_bytes": max_bytes}
        looks = {"mono": mono, "dither": dither, "pattern": pattern, "scale": reading.scale != "fit"}
        others = {"levels": reading.levels, "background": background, "max_fps": max_fps, "label": label}
        tune = {"music": music, "music_address": music_address, "music_time": music_time}
        _refuse("with <unpack>", **packing, **looks, **others, **tune, banks=banks)
        files, report = _unpack(given, target, is_folder, request.with_machine(settings, machine), reading, keyframe)
    else:
        _refuse("without <unpack>", keyframe=keyframe)
        settings = _with_music(settings, music, music_address, music_time)
        settings = request.with_machine(settings, machine)
        if is_folder:
            target = _in_folder(target, given[0], settings)
        settings = _for_output(target, settings, banks, music_time)
        limits = making.Limits(None if max_bytes is None else whole("most bytes", max_bytes), bool(fit), banks is None)
        files, report = _pack(given, target, settings, reading, limits, preview, music, progress)
    write_files({path: data for path, data in files.items() if path != STREAM}, make_folders=unpack or is_folder)
    if not isinstance(output, str | os.PathLike):  # last, since a pipe cannot be taken back when a file fails
        output.write(files[STREAM])
        output.flush()
    return {"outputs": list(map(str, files)), **report}


def _pack(
    given: Sequence[object],
    target: Path,
    settings: Settings,
    reading: Reading,
    limits: making.Limits,
    preview: Name | None,
    tune: Name | None,
    progress: Progress,
) -> tuple[dict[Path, bytes], Facts]:
    gif = None if preview is None else _path(file_named(preview))
    if gif:
        _check_gif(settings, settings.target.mode_4)
        if os.fspath(preview or "") == "-" or same_file(gif, target):
            raise refusal("<preview> needs a file of its own")
    streams = [item for item in given if _path(item) == STREAM]
    paths = sources.list_files(str(_path(item)) for item in given)
    spared = [*paths, *([Path(tune)] if tune else [])]
    spare_inputs(spared, filter(None, (target, gif)))
    interlace = settings.mode == "interlace"
    reading = reading._replace(interlace=interlace, frame_size=settings.frame_size, mode_4=settings.target.mode_4)
    with progress("Reading frames", None) as advance:
        contents = ((path, _read(streams.pop(0) if path == STREAM else path)) for path in paths)
        animation = sources.read_animation(contents, reading, advance)
    files, packed, report = making.make(animation, settings, limits, target, progress)
    if gif:
        from retropack.spectrum.preview import write_gif

        if any(same_file(gif, path) for path in files):
            raise refusal("<preview> needs a file of its own")
        with progress("Drawing the preview", None):
            files[gif] = write_gif(packed.decoded, settings.once, animation.palette)
    spare_inputs(spared, files)
    return files, report


def _unpack(
    given: Sequence[object], target: Path, is_folder: bool, settings: Settings, reading: Reading, keyframe: object
) -> tuple[dict[Path, bytes], Facts]:
    if settings.target != SMALLEST and not settings.target.mode_4:
        _refuse("with <unpack>", machine=True)
    request.check_binary(settings)
    is_gif = target.suffix.lower() == ".gif" and not is_folder
    source = _path(given[0])
    if is_gif:
        _check_gif(settings, False)
    elif target == STREAM or target.is_file():
        raise refusal("<unpack> writes NAME.gif, or .scr files into a folder")
    if len(given) > 1 or source.suffix.lower() in request.TAPES or making.has_banks(source):
        raise refusal("<unpack> reads one binary or delta stream: no tape, and no binary that comes with bank files")
    blank = keyframe == "blank"
    first = None if keyframe is None else bytes(settings.frame_size) if blank else _read(keyframe)
    frames = read_binary(_read(given[0]), settings, first, blank, reading.fps, reading.frames)
    warnings = []
    if is_gif:
        from retropack.spectrum.preview import write_gif

        files = {target: write_gif(frames, settings.once)}
    else:
        files = {target / f"frame{k:04}.scr": frame.screens[0] for k, frame in enumerate(frames, 1)}
        if stale := sorted(set(target.glob("frame[0-9]*.scr")) - files.keys()):
            warnings.append(f"{target} also holds older frames, from {stale[0].name} on")
    spare_inputs([source] if keyframe is None else [source, _path(keyframe)], files)
    return files, {"dialect": settings.dialect, "frames": len(frames), "warnings": warnings}


def _with_music(
    settings: Settings, name: Name | None, address: SupportsIndex | None, t_states: SupportsIndex | None
) -> Settings:
    time = None if t_states is None else request.number("music_time", t_states, 0, LONGEST_MUSIC_TIME)
    if name is None:
        _refuse("without <music>", music_address=address)
        return settings._replace(music_time=time or 0)
    data = read_file(Path(name))
    try:
        if music.is_psg(os.fspath(name), data):
            _refuse("for a .psg file", music_address=address, music_time=time)
            return settings._replace(music=music.read_psg(data), music_time=music.PSG_T_STATES)
        start = request.number("music_address", music.MODULE_ADDRESS if address is None else address, LOWEST, TOP - 1)
        module = music.read_module(data, start)
    except (DataError, LimitError) as error:
        error.args = (f"{name}: {error.args[0]}",)
        raise
    if PLAYER - len(data) < start < PLAYER + PLAYER_ROOM:
        raise refusal(f"the module would lie over the player, at {PLAYER}; compile it for another <music_address>")
    time = music.MODULE_T_STATES if time is None else time
    return settings._replace(music=module, music_time=time + music.MODULE_OVERHEAD)


def _for_output(
    target: Path, settings: Settings, banks: str | Iterable[SupportsIndex] | None, music_time: SupportsIndex | None
) -> Settings:
    """The settings for the kind of file that `target` is. Options that mean nothing for that kind are refused."""
    suffix = target.suffix.lower()
    if target == STREAM or suffix in request.TAPES:
        _refuse("for a tape or a snapshot", label=settings.label, banks=banks)
        _refuse("for a tape without <music>", music_time=None if settings.music else music_time)
        request.check_tape(settings, suffix)
        return settings
    if suffix != ".bin":
        raise refusal("the output must end in .tap, .tzx, .sna or .bin; for a GIF see <preview> and <unpack>")
    _refuse("for a binary, since your own program plays it; leave it time with <music_time>", music=settings.music)
    request.check_binary(settings)
    request.check_binary_name(target.name)
    settings = request.with_banks(settings, banks)
    spare_foreign(beside(target, ".asm"), MARK)
    return settings


def _in_folder(folder: Name, first: object, settings: Settings) -> Path:
    """The output takes the first input's name, and is a tape if the machine has tapes."""
    if _path(first) == STREAM:
        raise refusal(f"{folder} is a folder, and the input has no name to give the output; name the output file")
    return Path(
        folder, Path(os.path.normpath(_path(first).absolute())).stem + (".tap" if settings.target.player else ".bin")
    )


def _path(item: object) -> Path:
    if isinstance(item, str | os.PathLike):
        return Path(item).absolute() if Path(item) == STREAM else Path(item)
    if hasattr(item, "read") or hasattr(item, "write"):
        return STREAM
    raise refusal(f"a file must be given by its name or as an open binary file, not as {type(item).__name__}")


def _read(item: object) -> bytes:
    return read_file(Path(item)) if isinstance(item, str | os.PathLike) else read_stream(cast(BinaryIO, item))


def _refuse(when: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise refusal(f"<{name}> has no meaning {when}")


def _check_gif(settings: Settings, has_palette: bool) -> None:
    if settings.frame_size != SCREEN_SIZE and not has_palette:
        raise refusal("a GIF can be drawn only from Spectrum screens of 6,912 bytes")
