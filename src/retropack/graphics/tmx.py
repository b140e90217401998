"""A scene's map as a file of the editor Tiled, with a picture of its tile set; and the map from such a file."""

import base64
import importlib
import sys
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from retropack.core.errors import DataError
from retropack.graphics import png, tilemaps, tiles
from retropack.graphics.colours import Pixels, Values
from retropack.graphics.scenes import NOTHING, Mask, Stage, pick

# A cell of a layer is 0 if it is empty, and otherwise a tile's number from 1 up, with these flags.
HORIZONTAL, VERTICAL, DIAGONAL, HEXAGONAL = 1 << 31, 1 << 30, 1 << 29, 1 << 28
NUMBER = HEXAGONAL - 1
ACROSS = 16  # tiles in a row of the tile set


class TiledMap:
    """The tile set holds the scene's tiles once for each palette row, or else its blocks."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.blocks = blocks = stage.scene.blocks
        width, height = stage.layout.tile
        self.tile = (width * blocks.width, height * blocks.height) if blocks else (width, height)
        entries = stage.entries
        self.flips = [
            (flag, bit) for flag, bit in ((HORIZONTAL, entries.horizontal), (VERTICAL, entries.vertical)) if bit
        ]
        if blocks:
            self.flips = []
            self.count = 1 << blocks.bits
            self.cells = stage.block_names() + 1
            return
        words = stage.words()
        numbers, rows = tilemaps.tile_numbers(words, entries), tilemaps.palette_rows(words, entries)
        there = words != NOTHING
        self.in_row = -(-max(len(stage.tiles), int(numbers[there].max()) + 1) // ACROSS) * ACROSS
        coloured = stage.given.reshape(entries.palettes, -1)[:, 1:].any(axis=1)
        self.count = self.in_row * (1 + max([int(rows[there].max()), *np.flatnonzero(coloured).tolist()]))
        cells = 1 + rows * self.in_row + numbers
        for flag, bit in self.flips:
            cells |= (words >> bit & 1) * flag
        self.cells = np.where(there, cells, 0)

    def tile_set(self) -> Pixels:
        numbers = np.arange(self.count + -self.count % ACROSS, dtype=np.int64)
        if self.blocks:
            blocks = pick(self.stage.block_table(), numbers).reshape(-1, ACROSS)
            words = pick(self.stage.all_words(), self.stage.block_entries(blocks))
        else:
            words = np.array([self._drawing(number + 1) for number in numbers.tolist()]).reshape(-1, ACROSS)
        png.check_size(words.shape[1] * self.stage.layout.tile[0], len(words) * self.stage.layout.tile[1])
        return tiles.to_sheet(self.stage.cells(words.ravel()), words.shape[1])

    def write(self, tile_set_file: str) -> bytes:
        """`tile_set_file` is where the picture of the tile set is, from the map's own folder."""

        def add(parent: Element, tag: str, **attributes: object) -> Element:
            return SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})

        down, across = self.cells.shape
        size, tile = {"width": across, "height": down}, {"tilewidth": self.tile[0], "tileheight": self.tile[1]}
        root = add(
            Element(""), "map", version="1.10", orientation="orthogonal", renderorder="right-down", **size, **tile
        )
        rows = -(-self.count // ACROSS)
        name = self.stage.scene.name
        tile_set = add(root, "tileset", firstgid=1, name=name, **tile, tilecount=rows * ACROSS, columns=ACROSS)
        add(tile_set, "image", source=tile_set_file, width=ACROSS * self.tile[0], height=rows * self.tile[1])
        data = add(add(root, "layer", id=1, name=name, **size), "data", encoding="csv")
        ElementTree.indent(root, " ")
        data.text = "\n" + ",\n".join(",".join(map(str, row)) for row in self.cells.tolist()) + "\n"
        return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True)) + b"\n"

    def read(self, data: bytes) -> Values:
        """The file's cells, in the form of `cells`."""
        try:
            root = ElementTree.fromstring(data)
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise DataError(f"it is not a TMX file ({error}); save it from Tiled as one") from None
        if root.findall(".//objectgroup/object") or root.findall(".//imagelayer/image"):
            raise DataError("the game has no place for objects or image layers; remove them")
        try:
            layers = [self._layer(layer) for layer in root.iter("layer")]
            firsts = sorted(int(each.attrib["firstgid"]) for each in root.findall("tileset"))
            own = [each for each in root.findall("tileset") if each.get("name") == self.stage.scene.name]
            first = int(own[0].attrib["firstgid"]) if own else firsts[0]
        except DataError:
            raise
        except (ValueError, KeyError, IndexError, OverflowError, zlib.error):
            raise DataError("its layer or its tile set is damaged") from None
        filled = [cells for cells in layers if cells.any()] or layers[:1]
        if len(filled) != 1:
            raise DataError(f"it has {len(filled)} layers of tiles, and the game has one; merge them")
        cells = filled[0]
        end = min([first + self.count, *(other for other in firsts if other > first)])
        numbers = cells & NUMBER
        self._refuse((numbers > 0) & ((numbers < first) | (numbers >= end)), "is not of the scene's own tile set")
        self._refuse((numbers == 0) & (self.cells > 0), "is empty, and the game needs a tile there")
        self._refuse((numbers > 0) & (self.cells == 0), "lies past the end of the game's map")
        self._refuse((numbers > 0) & (cells & DIAGONAL > 0), "is rotated, which the game cannot show")
        flags = cells & (HORIZONTAL | VERTICAL)
        self._refuse(
            (numbers > 0) & (flags & ~sum(flag for flag, _ in self.flips) > 0), "is flipped, which this map cannot be"
        )
        return np.where(numbers > 0, numbers - first + 1 | flags, 0)

    def with_cells(self, cells: Values, changed: Values, raw: bytes) -> bytes:
        """The map `raw`, with the squares of the flat indices `changed` as in `cells`. Hidden bits are kept."""
        stage = self.stage
        places, new = stage.places().flat[changed], cells.flat[changed]
        if self.blocks:
            names = np.frombuffer(raw, np.uint8).copy()
            names[places] = names[places].astype(np.int64) & -self.count | new - 1
            return names.tobytes()
        words = tilemaps.to_words(raw, stage.entries) + stage.scene.add
        hidden = words[places] & ~tilemaps.drawing_bits(stage.entries)
        words[places] = hidden | np.array([self._drawing(cell) for cell in new.tolist()], np.int64)
        return stage.stored(words)

    def _drawing(self, cell: int) -> int:
        """The bits of an entry that draw a cell."""
        entries = self.stage.entries
        row, number = divmod((cell & NUMBER) - 1, self.in_row)
        flips = sum(1 << bit for flag, bit in self.flips if cell & flag)
        return tilemaps.tile_field(number, entries) | row << entries.palette | flips

    def _layer(self, layer: Element) -> Values:
        down, across = self.cells.shape
        data = layer.findall("data")[0]
        chunks = data.findall("chunk")  # an infinite map is saved in these
        if not chunks and (size := (int(layer.attrib["width"]), int(layer.attrib["height"]))) != (across, down):
            raise DataError(f"the map is {size[0]}x{size[1]}, and {across}x{down} is expected")
        cells = np.zeros((down, across), np.int64)
        for piece in chunks or [data]:
            left, top = int(piece.get("x", "0")), int(piece.get("y", "0"))
            width, height = int(piece.get("width") or across), int(piece.get("height") or down)
            png.check_size(width, height)
            some = np.fromiter(_numbers(piece, data, max(1, width * height)), np.uint32).reshape(height, width)
            ys, xs = np.nonzero(some)
            if len(ys) and not (
                0 <= top + ys.min() <= top + ys.max() < down and 0 <= left + xs.min() <= left + xs.max() < across
            ):
                raise DataError(f"it has tiles outside the {across}x{down} of the game's map")
            cells[top + ys, left + xs] = some[ys, xs]
        return cells

    @staticmethod
    def _refuse(faulty: Mask, fault: str) -> None:
        if faulty.any():
            y, x = np.argwhere(faulty)[0].tolist()
            raise DataError(f"the tile at ({x}, {y}) {fault}")


def _numbers(piece: Element, data: Element, count: int) -> Iterator[int]:
    """The cells of a layer or of a chunk of it, in the encoding that `data` names."""
    encoding, compression = data.get("encoding"), data.get("compression")
    if encoding is None:
        return (int(tile.get("gid", "0")) for tile in piece.findall("tile"))
    if encoding == "csv":
        return map(int, (piece.text or "").split(","))
    if encoding != "base64" or compression not in (None, "", "gzip", "zlib", "zstd"):
        raise DataError(f"its layer is saved as {compression or encoding}, which Tiled does not write")
    raw = base64.b64decode(piece.text or "")
    most = 4 * count + 1  # one byte more than fits, to notice an excess without unpacking it
    if compression == "zstd":
        raw = _from_zstd(raw, most)
    elif compression:
        raw = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, most)
    return map(int, np.frombuffer(raw, "<u4"))


def _from_zstd(packed: bytes, most: int) -> bytes:
    zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    try:
        return bytes(zstd.ZstdDecompressor().decompress(packed, most))
    except zstd.ZstdError as error:
        raise ValueError(error) from None
