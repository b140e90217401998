"""The one decoder of all described formats. It is driven by a table, which `reading.table_of` makes."""

import cython

from retropack.codecs.described import tokens
from retropack.core import words
from retropack.core.buffers import Bytes, Ints
from retropack.core.errors import damaged, truncated
from retropack.core.output import Output
from retropack.core.streams import Flags, Reader
from retropack.core.trace import Trace

END, VALUE, RUN, DISTANCE, POSITION = tokens.END, tokens.VALUE, tokens.RUN, tokens.DISTANCE, tokens.POSITION
RAN_OUT, NO_TOKEN = -1, -2

# The columns of each table, and last their count. A cursor of -1 stands for flag bits.
# A token: its steps; its formula of length, which that of its operand follows; the ring's size; the bits in each
# literal of a run, and their cursor; and for listings, a cursor and how many bits before it the token starts. It is
# plain if it gives one byte, which is its last eight bits.
KIND, STEPS, STEPS_END, FORMULAS, RING, EACH, EACH_CURSOR, PLACE, BEHIND, PLAIN, TOKEN = (
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    7,
    8,
    9,
    10,
)
# A step reads a byte or some flags, and checks the fixed bits. It is decided if the token has no more of those.
CURSOR, COUNT, MASK, WANTED, DECIDED, STEP = 0, 1, 2, 3, 4, 5
# A formula: its field's pieces, each a shift and a width; then base + sign * field, or where its list starts.
PIECES, PIECES_END, BASE, SIGN, LIST, FORMULA = 0, 1, 2, 3, 4, 5


class Table:
    def __init__(self, tokens: Ints, steps: Ints, pieces: Ints, formulas: Ints, lists: Ints) -> None:
        self.tokens = tokens
        self.steps = steps
        self.pieces = pieces
        self.formulas = formulas
        self.lists = lists

    def set_flags(self, flags: Flags, cursor: int, lead: bool) -> None:
        self.word_size, self.low_first, self.big_endian, self.early = flags
        self.flag_cursor = cursor
        self.flags_lead = lead  # every token starts with a flag

    def set_output(self, unit: int, fill: int, fill_size: int, fill_whole: bool, has_end: bool) -> None:
        self.unit = unit
        self.fill = fill
        self.fill_size = fill_size
        self.fill_whole = fill_whole
        self.has_end = has_end

    @cython.boundscheck(False)  # the tables index one another, and a list has an entry for each value of its field
    def evaluate(self, formula: int, code: int) -> int:
        field = 0
        piece = self.formulas[formula + PIECES]
        while piece < self.formulas[formula + PIECES_END]:
            width = self.pieces[piece + 1]
            field = field << width | code >> self.pieces[piece] & words.shift_left(1, width) - 1
            piece += 2
        if self.formulas[formula + LIST] >= 0:
            return self.lists[self.formulas[formula + LIST] + field]
        return self.formulas[formula + BASE] + self.formulas[formula + SIGN] * field


class Cursor:
    """A place in a stream: an offset for each source, and the flag bits in hand. `code` is the last token's bits."""

    def __init__(self, table: Table, src: Bytes) -> None:
        self.table = table
        self.src = src
        self.at = [0, 0, 0, 0]
        self.saved = [0, 0, 0, 0]
        self.stops = [0, 0, 0, 0]
        self.limit = self.held = self.left = self.code = 0
        self.open_ended = False

    def start(self, starts: list[int], limit: int) -> None:
        """Nothing is read from `limit` on."""
        if min(starts) < 0 or limit > len(self.src):
            raise IndexError("the stream lies outside the input")
        self.at = starts
        self.restart(limit)

    def restart(self, limit: int) -> None:
        """The same, for a caller that has set `at` and checked the bounds."""
        self.limit = limit
        self.left = 0
        if self.table.early:
            self.fetch()  # if there is no word, the first token finds that out

    def run_to(self, stops: list[int]) -> None:
        """Let the stream end where every cursor has come to its stop."""
        self.stops = stops
        self.open_ended = True

    def furthest(self) -> int:
        return max(self.at[0], self.at[1], self.at[2], self.at[3])

    def spent(self) -> bool:
        for k in range(4):
            rest = self.stops[k] - self.at[k]
            if rest == self.table.word_size and k == self.table.flag_cursor and self.table.flags_lead and not self.left:
                continue  # an unused flag word
            if rest > 0:
                return False
        for k in range(4):
            self.at[k] = max(self.at[k], self.stops[k])
        return True

    @cython.boundscheck(False)  # offsets are not negative, and are checked against the limit
    def fetch(self) -> bool:
        """Take in a flag word, turned so that its first bit is the highest."""
        size = self.table.word_size
        at = self.at[self.table.flag_cursor]
        if at + size > self.limit:
            return False
        self.at[self.table.flag_cursor] = at + size
        for k in range(size):
            byte = self.src[at + k if self.table.big_endian != self.table.low_first else at + size - 1 - k]
            if self.table.low_first:
                byte = (byte & 0x0F) << 4 | byte >> 4
                byte = (byte & 0x33) << 2 | byte >> 2 & 0x33
                byte = (byte & 0x55) << 1 | byte >> 1 & 0x55
            self.held = words.shift_left(self.held, 8) | byte
        self.left += 8 * size
        return True

    @cython.boundscheck(False)  # the same
    def take(self, cursor: int, count: int) -> int:
        """A byte, or up to 24 flag bits, or RAN_OUT."""
        if cursor >= 0:
            at = self.at[cursor]
            if at >= self.limit:
                return RAN_OUT
            self.at[cursor] = at + 1
            return self.src[at]
        while self.left < count:
            if not self.fetch():
                return RAN_OUT
        self.left -= count
        value = self.held >> self.left & (1 << count) - 1
        if not self.left and self.table.early and not self.fetch():
            return RAN_OUT
        return value

    @cython.boundscheck(False)  # `step` is a token's first
    def _flags_refuse(self, step: int) -> bool:
        """Whether the flags in hand are enough to rule a token out, which saves trying it."""
        rest = self.left - self.table.steps[step + COUNT]
        if rest < 0 or self.table.steps[step + CURSOR] >= 0:
            return False
        return (self.held >> rest ^ self.table.steps[step + WANTED]) & self.table.steps[step + MASK] != 0

    @cython.boundscheck(False)  # the tables index one another
    def token(self) -> int:
        """Read the first token that agrees, and return where its row starts; or RAN_OUT or NO_TOKEN."""
        outcome = NO_TOKEN
        held, left = self.held, self.left
        for k in range(4):
            self.saved[k] = self.at[k]
        row = 0
        while row < len(self.table.tokens):
            step = self.table.tokens[row + STEPS]
            if self._flags_refuse(step):
                row += TOKEN
                continue
            code = 0
            last = self.table.tokens[row + STEPS_END]
            while step < last:
                count = self.table.steps[step + COUNT]
                value = self.take(self.table.steps[step + CURSOR], count)
                if value < 0:
                    if self.table.steps[step + DECIDED]:
                        return RAN_OUT
                    outcome = RAN_OUT
                    break
                if value & self.table.steps[step + MASK] != self.table.steps[step + WANTED]:
                    break
                code = code << count | value
                step += STEP
            if step == last:
                self.code = code
                return row
            self.held, self.left = held, left
            for k in range(4):
                self.at[k] = self.saved[k]
            row += TOKEN
        return outcome

    @cython.cdivision(True)
    def number(self, row: int) -> int:
        return row // TOKEN

    @cython.boundscheck(False)  # `row` is a token's
    def kind(self, row: int) -> int:
        return self.table.tokens[row + KIND]

    @cython.boundscheck(False)  # the same
    def length(self, row: int) -> int:
        return self.table.evaluate(self.table.tokens[row + FORMULAS], self.code)

    @cython.boundscheck(False)  # the same
    def operand(self, row: int, written: int) -> int:
        """The token's value or distance. `written` counts units."""
        operand = self.table.evaluate(self.table.tokens[row + FORMULAS] + FORMULA, self.code)
        ring = self.table.tokens[row + RING]
        return (written - operand - 1 & ring - 1) + 1 if ring else operand

    @cython.boundscheck(False)  # the same
    def literal(self, row: int) -> int:
        """The next literal of a run, or RAN_OUT."""
        value = 0
        bits = self.table.tokens[row + EACH]
        while bits:
            count = min(bits, 8)
            part = self.take(self.table.tokens[row + EACH_CURSOR], count)
            if part < 0:
                return RAN_OUT
            value = value << count | part
            bits -= count
        return value

    @cython.boundscheck(False)  # the same
    def place(self, row: int) -> int:
        """Where the token that was just read starts, in bits."""
        cursor = self.table.tokens[row + PLACE]
        after = 8 * self.at[cursor] if cursor >= 0 else 8 * self.at[self.table.flag_cursor] - self.left
        return after - self.table.tokens[row + BEHIND]


@cython.cdivision(True)
@cython.boundscheck(False)  # `row` is a token's
def unpack(cursor: Cursor, src: Bytes, trace: Trace | None, size: int, most: int) -> tuple[bytes, int]:
    """Return the raw bytes, and by how many the last token ran past `size`, which is -1 if it is not known."""
    table = cursor.table
    unit = table.unit
    packed = Reader(src, 0)
    out = Output(packed, trace, most if size < 0 else size, size)
    surplus = 0
    with cython.nogil:
        while table.has_end or (not cursor.spent() if cursor.open_ended else out.pos < size):
            row = cursor.token()
            if row < 0:
                _refuse(cursor, row, out.pos, size)
            packed.token = cursor.place(row)
            kind = cursor.kind(row)
            if kind == END:
                out.note("end", 0, -1)
                break
            if table.tokens[row + PLAIN] and out.pos != size:
                out.literal(cursor.code & 255)
                continue
            units = cursor.length(row)
            length = units * unit
            if 0 <= size < out.pos + length:
                surplus = out.pos + length - size
                length -= surplus
            if units < 0 or (surplus and table.has_end):
                _refuse_length(packed.token >> 3, units, size)
            operand = cursor.operand(row, out.pos if unit == 1 else out.pos // unit)
            if not units:
                out.note("nothing", 0, -1)
            elif kind >= DISTANCE:
                if out.pos < operand * unit <= out.pos + table.fill_size * unit:
                    _copy_fill(table, out, operand * unit, length)
                elif operand < 1:
                    _refuse_distance(packed.token >> 3, cursor.number(row), operand)
                else:
                    out.copy(operand * unit, length)
            else:
                _spell(cursor, row, out, operand, units, length)
    if out.pos < size:
        raise damaged(cursor.furthest(), f"the end mark comes after {out.pos:,} of {size:,} bytes")
    return out.finish(), surplus


@cython.boundscheck(False)  # `claim` has made room, and what is copied lies before what is written
def _copy_fill(table: Table, out: Output, distance: int, length: int) -> int:
    """A copy that starts before the output."""
    pos = out.claim(length)
    filled = length if table.fill_whole else min(length, distance - pos)
    words.fill(out.data, pos, table.fill, filled)
    if filled < length:
        words.copy_back(out.data, pos + filled, distance, length - filled)
    if out.trace is not None:
        out.trace.copy(out.packed.token, "copy", pos, length, distance)
    return 0


@cython.boundscheck(False)  # `claim` has made room
def _spell(cursor: Cursor, row: int, out: Output, value: int, units: int, length: int) -> int:
    """A repeated value or a run of literals, of which the first `length` bytes are kept."""
    unit = cursor.table.unit
    is_run = cursor.kind(row) == RUN
    start = pos = out.claim(length)
    for _ in range(units):
        if is_run:
            value = cursor.literal(row)
            if value < 0:
                _refuse(cursor, RAN_OUT, start, out.packed.size)
        for k in range(min(unit, start + length - pos)):
            out.data[pos + k] = value >> 8 * (unit - 1 - k) & 255
        pos += unit
    if is_run:
        return out.note("literal run", length, -1)
    return out.note("literal", length, value) if units == 1 else out.note("repeat", length, value)


def _refuse(cursor: Cursor, outcome: int, done: int, size: int) -> int:
    if outcome == NO_TOKEN:
        raise damaged(cursor.furthest(), "the bits agree with no token of the description")
    if cursor.open_ended or cursor.limit < len(cursor.src):
        raise damaged(cursor.limit, f"the stream ends inside a token, after {done:,} bytes")
    raise truncated(cursor.limit, done, None if size < 0 else size)


def _refuse_distance(offset: int, token: int, distance: int) -> int:
    raise damaged(offset, f"token {token + 1} of the description refuses these bits, with a distance of {distance}")


def _refuse_length(offset: int, units: int, size: int) -> int:
    raise damaged(offset, f"a token has length {units}" if units < 0 else f"there is no end mark after {size:,} bytes")
