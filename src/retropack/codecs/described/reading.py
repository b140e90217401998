"""Lays a description out as the decoder's table, and reads one stream with it."""

from array import array
from functools import lru_cache

from retropack.codecs.codec import Decoded
from retropack.codecs.described import MAX_SIZE
from retropack.codecs.described.decoder import Cursor, Table, unpack
from retropack.codecs.described.description import Description
from retropack.codecs.described.tokens import FLAGS, SOURCES, VALUE, Formula, pieces
from retropack.core.buffers import Bytes
from retropack.core.errors import OptionError, cut_short, damaged, too_large
from retropack.core.trace import Trace


def decode(description: Description, src: Bytes, offset: int, trace: Trace | None, size: int | None) -> Decoded:
    cursor, size, end = opened(description, src, offset, size)
    raw, surplus = unpack(cursor, src, trace, size, MAX_SIZE)
    notes = (f"the last token runs {surplus:,} bytes past the size; the game may write them",) if surplus else ()
    return raw, end or cursor.furthest(), notes


def opened(description: Description, src: Bytes, offset: int, size: int | None) -> tuple[Cursor, int, int]:
    """Read the header. Return a cursor at the first token, the raw size or -1, and the stream's end or 0."""
    header = description.header
    values = header.read(src, offset)
    if size is not None and values.get("size", size) != size:
        raise damaged(offset, f"the header gives a size of {values['size']:,}, not {size:,}")
    size = values.get("size", size)
    if size is None and description.needs_size:
        raise OptionError.naming(lambda spell: f"the stream does not say where it ends; give {spell('size')}")
    if size is not None and size > MAX_SIZE:
        raise too_large(f"the size at 0x{offset:X}", size, MAX_SIZE, "check the format and the offset")
    end = offset + values["packed"] if "packed" in values else 0
    if end > len(src):
        raise cut_short(len(src), f"a stream of {values['packed']:,} bytes")
    limit = end or len(src)
    starts = [offset + header.size] + [offset + values.get(source, header.size) for source in SOURCES]
    if max(starts) > limit:
        raise cut_short(limit, f"a stream that has a part at 0x{max(starts):X}")
    cursor = Cursor(table_of(description), src)
    cursor.start(starts, limit)
    if size is None and not description.has_end:
        cursor.run_to(_stops(description, starts, limit))
    return cursor, -1 if size is None else size, end


def _stops(description: Description, starts: list[int], limit: int) -> list[int]:
    """Where each cursor's bytes run out, which is where the next source starts. Spare flags do not count."""
    used = sorted({description.cursors[source] for source in description.sources}, key=lambda k: (starts[k], k))
    stops = dict(zip(used, [*(starts[k] for k in used[1:]), limit], strict=True))
    with_bytes = {description.cursors[source] for source in description.sources - {FLAGS}}
    return [stops[k] if k in with_bytes else 0 for k in range(len(starts))]


@lru_cache(maxsize=64)
def table_of(description: Description) -> Table:
    """The decoder's module says what the columns hold."""
    cursors = description.cursors
    tokens, steps, parts, formulas, lists = (array("q") for _ in range(5))
    for token in description.tokens:
        first = len(steps)
        decided = max(token.bits.rfind("0"), token.bits.rfind("1")) + 1
        for start, stop in token.steps(decided, token.head):
            bits = token.bits[start:stop]
            mask = int("".join("1" if bit in "01" else "0" for bit in bits), 2)
            wanted = int("".join("1" if bit == "1" else "0" for bit in bits), 2)
            cursor = -1 if token.sources[start] == FLAGS else cursors[token.sources[start]]
            steps.extend((cursor, stop - start, mask, wanted, start >= decided))
        where = next((source for source in token.sources[: token.head] if source != FLAGS), token.sources[0])
        behind = token.sources[: token.head].count(where)
        run = -1 if token.sources[-1] == FLAGS else cursors[token.sources[-1]]
        place = -1 if where == FLAGS else cursors[where]
        plain = token.kind == VALUE and token.operand.varies and token.length == Formula(1) and description.unit == 1
        plain &= token.bits.endswith("v" * 8)
        tokens.extend((token.kind, first, len(steps), len(formulas), token.ring, token.each, run, place, behind, plain))
        for formula, field in ((token.length, token.length_bits), (token.operand, token.operand_bits)):
            first = len(parts)
            for piece in pieces([at for at in field if at < token.head], token.head):
                parts.extend(piece)
            formulas.extend((first, len(parts), formula.base, formula.sign, len(lists) if formula.table else -1))
            lists.extend(formula.table)
    table = Table(tokens, steps, parts, formulas, lists)
    table.set_flags(description.flags, cursors[FLAGS], all(token.sources[0] == FLAGS for token in description.tokens))
    table.set_output(
        description.unit, description.fill, description.fill_size, description.fill_whole, description.has_end
    )
    return table
