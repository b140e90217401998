"""Tells pointers from chance, on consoles whose addresses are so short that any bytes may spell one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from retropack.core.pointers import Mention
from retropack.core.ranges import Ranges
from retropack.platforms.image import Image

WIDEST_ENTRY = 32
NEIGHBOURS = (-3, -2, -1, 1, 2, 3)  # the entries that are looked at, since not every one leads to a known stream
SURVEYED = 64  # entries to each side


class Named(NamedTuple):
    """How an image names a place."""

    mentioned: bool = False  # perhaps by chance
    loaded: bool = False
    tabled: bool = False
    pointers: tuple[int, ...] = ()  # those that can be rewritten to move the stream


def names_of(image: Image, ends: Mapping[int, int], tidy: Collection[int], packed: Ranges) -> dict[int, Named]:
    """`ends` gives the start and end of each would-be stream. Nothing among the `packed` bytes is a pointer."""
    start, size = image.start, image.platform.pointer_size
    if not image.platform.short_pointers:
        outside = {
            target: tuple(at for at in sites if not packed.overlap(at, at + size))
            for target, sites in image.pointers.to(ends).items()
        }
        return {target: Named(True, True, False, sites) for target, sites in outside.items() if sites}
    by_target = defaultdict(list)
    entries: dict[int, dict[int, int]] = defaultdict(dict)  # for each spelling, the target of each site
    for mention in image.platform.mentions(image.rom, {at - start for at in ends}):
        site, target = start + mention.site, start + mention.target
        if not packed.overlap(site, site + size):
            by_target[target].append(mention._replace(site=site, target=target))
            if mention.whole:
                entries[mention.spelling][site] = target
    tabled: dict[int, list[tuple[int, int]]] = defaultdict(list)  # for each site, (the table's size, the target)
    for mention in chain(*by_target.values()):
        table = entries[mention.spelling]
        for step in _steps(mention, table, ends, tidy) if mention.whole else ():
            others = {table.get(mention.site + k * step) for k in range(-SURVEYED, SURVEYED)}
            tabled[mention.site].append((len(others - {None}), mention.target))
    # Where a site can be read in several ways, the way that explains most of its table is right.
    leads = {site: {target for size, target in ways if size == max(ways)[0]} for site, ways in tabled.items()}
    found = {}
    for target, mentions in by_target.items():
        in_tables = {each.site for each in mentions if leads.get(each.site) == {target}}
        loads = [each for each in mentions if each.loaded]
        # A stream cannot be moved if code would go on loading its old address.
        sites = in_tables | {each.site for each in loads} if all(each.whole for each in loads) else set()
        mentioned = not all(each.disguised for each in mentions)
        found[target] = Named(mentioned, bool(loads), bool(in_tables), tuple(sorted(sites)))
    return found


def _steps(mention: Mention, table: Mapping[int, int], ends: Mapping[int, int], tidy: Collection[int]) -> Iterator[int]:
    """The sizes that an entry may have: those at multiples of which two other streams are named.

    For a tidy stream, one other that is named right beside it will do.
    """
    site, own_end = mention.site, ends[mention.target]
    if table.keys().isdisjoint(range(site - 2 * WIDEST_ENTRY, site)) and table.keys().isdisjoint(
        range(site + 1, site + 2 * WIDEST_ENTRY)
    ):
        return
    for step in range(2, WIDEST_ENTRY + 1):
        others = {ends[at]: at for k in NEIGHBOURS if (at := table.get(site + k * step)) is not None}
        others.pop(own_end, None)
        sure = {at for at in others.values() if at in tidy}
        beside = step <= 4 and not mention.disguised and sure & {table.get(site - step), table.get(site + step)}
        if len(sure) + (mention.target in tidy) >= 2 and (len(others) >= 2 or beside):
            yield step
