"""From frames to a checked tape or set of banks, or to a refusal that says what would fit."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterator
from itertools import combinations
from typing import TypeAlias

from retropack.core.errors import LimitError
from retropack.spectrum.animation import Frame, Settings
from retropack.spectrum.dialects import Encoder
from retropack.spectrum.layout import Layout, lay_out
from retropack.spectrum.machines import MACHINES, SMALLEST_BANKED
from retropack.spectrum.replay import Played
from retropack.spectrum.report import Cost, Packed, Weight, mismatch, time_for

# Makes the files of a layout, by their endings, and plays them back.
Writer: TypeAlias = Callable[[Layout], tuple[dict[str, bytes], list[Played]]]
Remedy: TypeAlias = Callable[[Settings], Settings]


class Scripted:
    """Packs animations that a player runs by a script of steps."""

    def __init__(self, settings: Settings, encoder: Encoder, write: Writer) -> None:
        self.settings = settings
        self.encoder = encoder
        self.write = write

    def weigh(self, frames: list[Frame]) -> Weight:
        layout = self._layouts(frames, self.settings)[0][1]
        return Weight(layout.delta_size, layout.excess or -layout.free)

    def pack(self, frames: list[Frame], most_bytes: int | None = None) -> Packed:
        layouts = self._layouts(frames, self.settings)
        if excess := layouts[0][1].excess:
            remedies = ", or ".join(self._remedies(frames))
            where = "its banks" if self.settings.banks else f"the {self.settings.target.title}"
            raise LimitError(
                f"the animation is {excess:,} bytes too large for {where}; it fits with {remedies}", excess
            )

        def fits(layout: Layout) -> bool:
            return not layout.excess and (most_bytes is None or layout.delta_size <= most_bytes)

        # Prefixes save memory but take time, so they are given up if that keeps more frames on time.
        ways: list[Packed] = []
        for chained, layout in layouts:
            if fits(layout) and (not ways or ways[0].slow(self.settings)):
                ways.append(self._checked(frames, layout))
                if self.settings.second_stage == "ram" and (quick := self._hurry(frames, chained, ways[-1], fits)):
                    ways[-1] = self._checked(frames, quick)
        return min(ways, key=lambda packed: len(packed.slow(self.settings)))

    def _layouts(self, frames: list[Frame], settings: Settings, give_up: bool = False) -> list[tuple[bool, Layout]]:
        """Without prefixes, and with them if they save more than the room that they need. The smaller comes first."""
        ways = [(False, lay_out(frames, settings, self.encoder, False, give_up))]
        if settings.second_stage == "ram":
            plain, chained = ways[0][1], lay_out(frames, settings, self.encoder, True, give_up)
            if (chained.excess, chained.delta_size + chained.history) < (plain.excess, plain.delta_size):
                ways.insert(0, (True, chained))
        return ways

    def _hurry(
        self, frames: list[Frame], chained: bool, packed: Packed, fits: Callable[[Layout], bool]
    ) -> Layout | None:
        """Where unpacking the next delta makes a step slow, leave that delta plain: as many as fit, the worst first."""
        slow = packed.slow(self.settings)

        def sparing(count: int) -> Layout:
            urgent: Container[int] = {(k + 1) % len(packed.costs) for k in slow[:count]}
            return lay_out(frames, self.settings, self.encoder, chained, urgent=urgent)

        most = bisect_left(range(1, len(slow) + 1), True, key=lambda count: not fits(sparing(count)))
        return sparing(most) if most else None

    def _checked(self, frames: list[Frame], layout: Layout) -> Packed:
        files, played = self.write(layout)
        interlace = self.settings.mode == "interlace"
        costs = []
        for step, now, following in zip(layout.schedule.steps, played, [*played[1:], played[0]], strict=True):
            wanted = step.target.content, step.shown, step.hold
            if (now.screens[step.target.screen], now.shown, now.hold) != wanted:
                raise mismatch()
            # An interlaced field is out of sight for one tick only.
            budget = time_for(1 if interlace else step.hold, self.settings)
            costs.append(Cost(step.target.frame, now.drawing + following.fetching, budget))
        decoded = _as_seen(played, interlace, sum(frame.delay for frame in frames))
        return Packed(files, decoded, costs, layout.delta_size, layout.free)

    def _remedies(self, frames: list[Frame]) -> Iterator[str]:
        """Each least set of flags that has been laid out and found to fit, then the frames that fit as it is."""
        settings = self.settings

        def fit(frames: list[Frame], settings: Settings) -> bool:
            return not self._layouts(frames, settings, True)[0][1].excess

        remedies: dict[str, Remedy] = {}
        if not settings.target.banks:
            remedies[f"--machine {SMALLEST_BANKED.name}"] = lambda old: old._replace(machine=SMALLEST_BANKED.name)
        if settings.dialect != "compact":
            remedies["--dialect compact"] = lambda old: old._replace(dialect="compact")
        if settings.second_stage != "ram":
            remedies["--second-stage ram"] = lambda old: old._replace(second_stage="ram")
        if settings.mode == "double":  # interlace cannot be undone here: its frames were read as fields
            remedies[f"--machine {settings.machine} --mode single"] = lambda old: old._replace(mode="single")
        found: list[set[str]] = []
        for count in range(1, len(remedies) + 1):
            for chosen in combinations(remedies, count):
                changed = settings
                for flag in chosen:
                    changed = remedies[flag](changed)
                if not any(less <= set(chosen) for less in found) and fit(frames, changed):
                    found.append(set(chosen))
                    yield " ".join(chosen)
        if not found and not settings.banks:
            larger = (name for name, machine in MACHINES.items() if machine.player and name != settings.machine)
            yield from (f"--machine {name}" for name in larger if fit(frames, settings._replace(machine=name)))
        if fit([frame._replace(screens=frames[0].screens) for frame in frames], settings):
            yield "--fit"
        yield f"--frames {bisect_left(range(1, len(frames)), True, key=lambda n: not fit(frames[:n], settings))}"


def _as_seen(played: list[Played], interlace: bool, ticks: int) -> list[Frame]:
    """One round of the animation: the script may hold two, or a closing step."""
    frames = []
    for step in played:
        if ticks:
            frames.append(Frame(step.screens if interlace else (step.screens[step.shown],), min(step.hold, ticks)))
            ticks -= frames[-1].delay
    return frames
