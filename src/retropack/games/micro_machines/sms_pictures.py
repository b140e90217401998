"""How the Master System game's streams are drawn: as sheets, as pictures of the menus, and as whole tracks."""

from collections.abc import Iterator, Mapping, Sequence

from retropack.codecs import RAW
from retropack.games.micro_machines import sms_catalogue as catalogue
from retropack.games.micro_machines.sms_catalogue import WINDOW, Listed
from retropack.graphics.layouts import LAYOUTS
from retropack.platforms.image import Image
from retropack.platforms.master_system import BANK
from retropack.records.assets import Asset, Blocks, Contents, Part, Scene
from retropack.records.hits import Hit

SHEETS = {"track_tiles": "sms3-planes", "tiles3": "sms3", "tiles4": "sms4"}
TRACK = 32  # blocks each way
BLOCK = 12  # tiles each way
NUMBER_BITS = 6
# What the game keeps for each of a layout's block numbers: the asset, the bytes before the first, and the bytes each.
COMPANIONS = (("wall_data", 4, 18), ("behaviour_data", 4, 36), ("block_flags", 0, 1))


def contents(image: Image, hits: Sequence[Hit]) -> Contents:
    assets = {asset.name: asset for asset in _unpacked(image) if _is_clear(asset, image, hits)}
    listed = catalogue.streams()
    present = {hit.name: hit for hit in hits if hit.name in listed}
    assets |= {name: _stream(listed[name], hit, assets) for name, hit in present.items()}
    scenes = [
        _menu_picture(each, assets[each.name])
        for each in listed.values()
        if each.map_width and each.name in present and f"{each.name}_map" in assets
    ]
    for number, kind in enumerate(catalogue.TRACK_TYPES):
        for hit, track in _layouts(image, number, hits):
            name = hit.name or f"{kind.name}_track{track}_layout_{hit.offset:06X}"
            assets.setdefault(name, Asset(name, hit.offset, hit.format))
            sheet = assets.get(f"{kind.name}_tiles")
            if (
                sheet
                and sheet.layout != "data"
                and {f"{kind.name}_blocks", f"{kind.name}_block_table"} <= assets.keys()
            ):
                scenes.append(_track(name, kind, assets))
    return Contents(tuple(assets.values()), tuple({scene.name: scene for scene in scenes}.values()))


def _unpacked(image: Image) -> Iterator[Asset]:
    def raw(name: str, offset: int, size: int) -> Asset:
        return Asset(name, image.start + offset, RAW, size=size)

    def pointed_to(at: int) -> int:
        """The offset that an address leads to within its own bank; outside the image if it leads elsewhere."""
        place = int.from_bytes(image.rom[at : at + 2], "little") - WINDOW
        return at - at % BANK + place if 0 <= place < BANK else len(image.rom)

    for name, (offset, size, layout) in catalogue.MENU_PALETTES.items():
        yield raw(f"palettes/{name}", offset, size)._replace(layout=layout, width=16)
    for name, (offset, size) in catalogue.PLAIN_MAPS.items():
        yield raw(name, offset, size)
    seen = set()  # a hack may give two types one palette or one bank
    for number, kind in enumerate(catalogue.TRACK_TYPES):
        bank = image.rom[catalogue.TRACK_BANKS + number] * BANK
        palette = raw(f"palettes/{kind.name}", pointed_to(catalogue.TRACK_PALETTES + 2 * number), 32)
        for asset in (
            palette._replace(layout="bgr222", width=16),
            raw(f"{kind.name}_block_table", catalogue.BLOCK_TABLES + (number << NUMBER_BITS), 1 << NUMBER_BITS),
            raw(f"{kind.name}_blocks", bank + catalogue.BLOCKS, kind.blocks * BLOCK * BLOCK),
            raw(f"{kind.name}_block_flags", pointed_to(bank + catalogue.FLAGS_POINTER), 1 << NUMBER_BITS),
        ):
            if asset.offset not in seen:
                seen.add(asset.offset)
                yield asset


def _is_clear(asset: Asset, image: Image, hits: Sequence[Hit]) -> bool:
    """Whether unpacked data is within the image, and no stream has taken its place."""
    start = asset.offset or 0
    stop = start + (asset.size or 0)
    return stop <= len(image.data) and not any(start - hit.packed_size < hit.offset < stop for hit in hits)


def _stream(listed: Listed, hit: Hit, unpacked: Mapping[str, Asset]) -> Asset:
    asset = Asset(listed.name, hit.offset, hit.format)
    layout = SHEETS.get(listed.kind)
    if layout is None or (LAYOUTS[layout].whole_planes and hit.size != listed.size):
        return asset
    owner = listed.palette if listed.track_type is None else catalogue.TRACK_TYPES[listed.track_type].name
    palette = f"palettes/{owner}"
    if layout == "sms4" and listed.palette == "menus_game_gear":
        layout = "gg4"
    return asset._replace(layout=layout, width=listed.across, palette=palette if palette in unpacked else None)


def _menu_picture(listed: Listed, sheet: Asset) -> Scene:
    """The game copies a fixed number of tiles to video memory, so that is all the room there is."""
    tiles = Part(sheet.name, count=listed.size // (8 * LAYOUTS[sheet.layout].bits))
    scene = Scene(listed.name, f"{listed.name}_map", sheet.layout, listed.map_width or 1, (tiles,))
    return scene._replace(palettes=_colours(sheet), entries="byte", colour_0="own")


def _layouts(image: Image, track_type: int, hits: Sequence[Hit]) -> Iterator[tuple[Hit, int]]:
    """The layouts that a type's table leads to, each with the number of its first track."""
    table = image.start + image.rom[catalogue.TRACK_BANKS + track_type] * BANK
    for hit in hits:
        tracks = [k for k, at in enumerate(catalogue.LAYOUT_POINTERS) if table + at in hit.pointers]
        if tracks and hit.size >= TRACK * TRACK:
            yield hit, tracks[0]


def _track(name: str, kind: catalogue.TrackType, assets: Mapping[str, Asset]) -> Scene:
    """The second half of a layout numbers the cells along the course, and is not drawn."""
    sheet = assets[f"{kind.name}_tiles"]
    companions = (Part(f"{kind.name}_{what}", start=start, count=each) for what, start, each in COMPANIONS)
    blocks = Blocks(f"{kind.name}_blocks", BLOCK, BLOCK, NUMBER_BITS, f"{kind.name}_block_table")
    return Scene(
        name,
        name,
        sheet.layout,
        TRACK,
        (Part(sheet.name, count=kind.tiles),),
        _colours(sheet),
        entries="byte",
        cells=TRACK * TRACK,
        colour_0="own",
        blocks=blocks._replace(companions=tuple(part for part in companions if part.asset in assets)),
    )


def _colours(sheet: Asset) -> tuple[Part, ...]:
    return (Part(sheet.palette),) if isinstance(sheet.palette, str) else ()
