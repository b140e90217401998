"""From an animation to a checked tape, or to a refusal that says what would fit."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import combinations

from retropack.core.errors import LimitError
from retropack.spectrum.animation import Animation, Frame, Settings
from retropack.spectrum.replay import Played, replay
from retropack.spectrum.report import FRAME_T_STATES, SURE_SHARE, Cost, Packed, mismatch
from retropack.spectrum.tape import Layout, Planner, write_tape

OVERHEAD = 1100  # T-states at most that players/tape.asm spends on a step, with its interrupt
TICK_OVERHEAD = 300  # and on each further interrupt
REMEDIES: tuple[tuple[str, int | str, str], ...] = (
    ("machine", 128, "--machine 128"),
    ("dialect", "compact", "--dialect compact"),
    ("second_stage", "ram", "--second-stage ram"),
    ("mode", "single", "--machine 128 --mode single"),
)


def make_tape(
    animation: Animation, settings: Settings, name: str, advance: Callable[[], object] = lambda: None
) -> Packed:
    planner = Planner(advance)
    layout = planner.lay_out(animation.frames, settings)
    if layout.excess:
        remedies = ", or ".join(_remedies(planner, animation.frames, settings))
        raise LimitError(
            f"the animation is {layout.excess:,} bytes too large for the {settings.machine}K; it fits with {remedies}",
            layout.excess,
        )
    packed = _write_checked(animation, settings, name, layout)
    if settings.second_stage == "ram" and (quicker := _hurry(planner, animation.frames, settings, packed.costs)):
        return _write_checked(animation, settings, name, quicker)
    return packed


def _hurry(planner: Planner, frames: list[Frame], settings: Settings, costs: list[Cost]) -> Layout | None:
    """Where unpacking the next delta makes a step slow, leave that delta plain: as many as fit, the worst first."""
    slow = sorted((k for k, cost in enumerate(costs) if cost.load > SURE_SHARE), key=lambda k: -costs[k].load)

    def sparing(count: int) -> Layout:
        return planner.lay_out(frames, settings, urgent={(k + 1) % len(costs) for k in slow[:count]})

    most = bisect_left(range(1, len(slow) + 1), True, key=lambda count: sparing(count).excess > 0)
    return sparing(most) if most else None


def _write_checked(animation: Animation, settings: Settings, name: str, layout: Layout) -> Packed:
    data = write_tape(layout, settings, name, animation.border)
    steps = layout.schedule.steps
    played = list(replay(data, settings.dialect))
    frame_time = FRAME_T_STATES[settings.machine]
    costs = []
    for step, now, following in zip(steps, played, [*played[1:], played[0]], strict=True):
        if now.screens[step.target.screen] != step.target.content or (now.shown, now.hold) != (step.shown, step.hold):
            raise mismatch()
        # An interlaced field is out of sight for one tick only.
        ticks = 1 if settings.mode == "interlace" else step.hold
        budget = ticks * frame_time - OVERHEAD - (ticks - 1) * TICK_OVERHEAD
        costs.append(Cost(step.target.frame, now.drawing + following.fetching, budget))
    stored = sum(len(region.data) for region in layout.regions)
    decoded = _as_seen(played, settings, sum(frame.delay for frame in animation.frames))
    return Packed(data, decoded, costs, stored, sum(region.free for region in layout.regions))


def _as_seen(played: list[Played], settings: Settings, ticks: int) -> list[Frame]:
    """One round of the animation: the script may hold two, or a closing step."""
    frames = []
    for step in played:
        if ticks:
            screens = step.screens if settings.mode == "interlace" else (step.screens[step.shown],)
            frames.append(Frame(screens, min(step.hold, ticks)))
            ticks -= frames[-1].delay
    return frames


def _remedies(planner: Planner, frames: list[Frame], settings: Settings) -> Iterator[str]:
    """Only what has been laid out and found to fit: each least set of flags, then the frames that fit as it is."""
    options = [remedy for remedy in REMEDIES if getattr(settings, remedy[0]) != remedy[1]]
    if settings.mode == "interlace":
        options.pop()  # the frames were read as fields
    found: list[set[tuple[str, int | str, str]]] = []
    for count in range(1, len(options) + 1):
        for chosen in combinations(options, count):
            changed = settings._replace(**{field: value for field, value, _ in chosen})  # type: ignore[arg-type]
            if not any(less <= set(chosen) for less in found) and not planner.lay_out(frames, changed, True).excess:
                found.append(set(chosen))
                yield " ".join(flag for _, _, flag in chosen)
    most = bisect_left(
        range(1, len(frames)), True, key=lambda n: planner.lay_out(frames[:n], settings, True).excess > 0
    )
    yield f"--frames {most}"
