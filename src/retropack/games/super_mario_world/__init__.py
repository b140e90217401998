"""Super Mario World (USA), by the graphics tables that IsoFrieze's SMWDisX shows. It is untried on a real image."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from retropack.codecs.codec import Stream
from retropack.games.game import Game, Rewrite
from retropack.platforms.image import Image
from retropack.records.assets import Asset, Contents
from retropack.records.hits import Hit

FORMAT = "lc-lz2"
REGION, USA = 0x7FD9, 1
# Three tables follow each other at $00:B992, with the low bytes, the high bytes and the banks of the files' addresses.
TABLES, TABLED = 0x3992, 0x32
LOADED_BY_CODE = {0x32: 0x088000, 0x33: 0x08BFC0}
NAMES = [f"GFX{number:02X}" for number in range(TABLED + len(LOADED_BY_CODE))]
# Most files are 128 tiles of 3 bits a pixel. The others' depths are guesses from their sizes, and so are marked.
USUAL_SIZE, USUAL_LAYOUT = 128 * 24, "snes3"
OTHER_LAYOUTS = {128 * 16: "snes2", 64 * 16: "snes2", 128 * 32: "snes4"}
TILE_BYTES = {"snes2": 16, "snes3": 24, "snes4": 32}
MARIO = "GFX32"
UNTRIED = "moving a file of Super Mario World is untried on a real image; play the result"


class SuperMarioWorld(Game):
    title = "Super Mario World"
    formats = (FORMAT,)

    @classmethod
    def recognises(cls, image: Image) -> bool:
        """A hack may have moved the tables or changed the format, as Lunar Magic can. It is then any image."""
        if image.kind not in ("lorom", "sa1") or image.title != "SUPER MARIOWORLD" or image.rom[REGION] != USA:
            return False
        return len(cls(image).tabled) >= TABLED - 5

    @classmethod
    def names(cls) -> Collection[str]:
        return [name.lower() for name in NAMES]

    @cached_property
    def tabled(self) -> list[Hit]:
        """The files that the tables lead to. A file's pointer is the place of its address's low byte."""
        hits: dict[int, Hit] = {}
        for number in range(TABLED):
            at = self.image.start + TABLES + number
            address = int.from_bytes(self.image.data[at : at + 3 * TABLED : TABLED], "little")
            if hit := self._file(number, address):
                first = hits.setdefault(hit.offset, hit)
                hits[hit.offset] = first._replace(pointers=(*first.pointers, at))
        return list(hits.values())

    def streams(self) -> list[Hit]:
        taken = {hit.offset for hit in self.tabled}
        fixed = (self._file(number, address) for number, address in LOADED_BY_CODE.items())
        return [*self.tabled, *(hit for hit in fixed if hit and hit.offset not in taken)]

    def contents(self, hits: Sequence[Hit]) -> Contents:
        assets = []
        for hit in hits:
            if hit.name in NAMES:
                layout = "snes4" if hit.name == MARIO else OTHER_LAYOUTS.get(hit.size, USUAL_LAYOUT)
                asset = Asset(hit.name, hit.offset, hit.format)
                if not hit.size % TILE_BYTES[layout]:
                    asset = asset._replace(layout=layout, width=16, guess=hit.size != USUAL_SIZE)
                assets.append(asset)
        return Contents(tuple(assets))

    def reserved(self) -> Iterable[range]:
        return self.image.in_file([range(TABLES, TABLES + 3 * TABLED)])

    def rewrites(self, old: Hit, target: int, new: Stream) -> Iterable[Rewrite]:
        tables = self.image.start + TABLES
        own = [at for at in old.pointers if tables <= at < tables + TABLED]
        for at in own:
            address = bytes(self.image.data[at : at + 3 * TABLED : TABLED])
            for k, byte in enumerate(self.image.platform.pointer(address, target - self.image.start)):
                yield Rewrite(at + k * TABLED, bytes([byte]), UNTRIED if target != old.offset and not k else None)
        yield from super().rewrites(old._replace(pointers=tuple(set(old.pointers) - set(own))), target, new)

    def _file(self, number: int, address: int) -> Hit | None:
        """Every file is whole tiles, so its size is a multiple of 8. That of a misread stream seldom is."""
        offset = self.image.mapped(address)
        hit = None if offset is None else self.image.hit_at(offset, FORMAT)
        return hit._replace(name=NAMES[number]) if hit and hit.size and not hit.size % 8 else None
