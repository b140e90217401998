"""Reads Kosinski streams: unpacks one, or judges whether one starts at a place."""

import cython

from retropack.codecs import codec, kosinski
from retropack.codecs.codec import Decoded
from retropack.core import words
from retropack.core.buffers import Bytes
from retropack.core.errors import before_start, cut_short, damaged
from retropack.core.output import Output
from retropack.core.streams import Flags, Reader
from retropack.core.trace import Trace

# These copies are C numbers once compiled.
NO, POSSIBLE, TIDY, EVIDENT = codec.NO, codec.POSSIBLE, codec.TIDY, codec.EVIDENT
MAX_SIZE, MODULE, MISREAD_SIZE = kosinski.MAX_SIZE, kosinski.MODULE, kosinski.MISREAD_SIZE

FLAGS = Flags(2, low_first=True, early=True)


def decode(src: Bytes, offset: int, trace: Trace | None, moduled: bool) -> Decoded:
    if moduled:
        return _decode_modules(src, offset, trace)
    packed = Reader(src, offset, FLAGS)
    out = Output(packed, trace, MAX_SIZE)
    _unpack(packed, out)
    return out.finish(), packed.at, ()


def _decode_modules(src: Bytes, offset: int, trace: Trace | None) -> Decoded:
    if len(src) - offset < 2:
        raise cut_short(len(src), "the 2-byte header")
    size = _declared_size(src, offset)
    if not size:
        raise damaged(offset, "the header declares 0 bytes")
    packed = Reader(src, offset + 2, FLAGS)
    out = Output(packed, trace, MAX_SIZE, size)
    warnings = ["the size is odd, and the game moves only whole words"] if size & 1 else []
    while True:
        wanted = min(size, out.pos + MODULE)
        _unpack(packed, out)
        if out.pos < wanted:
            raise damaged(packed.at, f"a module ends {wanted - out.pos:,} bytes short of the declared size")
        if out.pos > wanted:
            warnings.append(f"a module holds {out.pos - wanted:,} bytes too many, which the game drops")
            out.pos = wanted
        if wanted == size:
            return out.finish(), packed.at, tuple(warnings)
        packed.take((offset + 2 - packed.at) & 15)
        packed.held = packed.left = 0  # the next module has flags of its own


def _declared_size(src: Bytes, offset: int) -> int:
    size = src[offset] << 8 | src[offset + 1]
    return 0x8000 if size == MISREAD_SIZE else size


def _unpack(packed: Reader, out: Output) -> int:
    """Add one stream to the output."""
    start = out.pos
    with cython.nogil:
        while True:
            if out.trace is None and packed.left:
                _hurry(packed, out, start)
            if packed.flag():
                out.literal(packed.byte())
                continue
            if packed.flag():
                pair = packed.word()
                distance = 8192 - (pair >> 11 << 8 | pair & 255)
                length = (pair >> 8 & 7) + 2 if pair & 0x700 else packed.byte() + 1
                if length == 1:
                    break
                if length == 2:
                    out.note("nothing", 0, -1)
                    continue
            else:
                length = 2 + 2 * packed.flag()
                length += packed.flag()
                distance = 256 - packed.byte()
            if distance > out.pos - start:
                raise before_start(packed.token >> 3, distance, out.pos - start)
            out.copy(distance, length)
    return out.note("end", 0, -1)


@cython.boundscheck(False)  # a round reads under 32 bytes and writes under 288, and distances are checked
def _hurry(packed: Reader, out: Output, start: int) -> None:
    """Unpack ordinary tokens while both buffers have room to spare, and stop before anything else."""
    at, held, left, pos = packed.at, packed.held, packed.left, out.pos
    last_at, last_pos = len(packed.src) - 32, out.room - 288
    while at <= last_at and pos <= last_pos:
        literals = min(words.lowest_bit(~held), left - 1)
        words.copy(out.data, pos, packed.src, at, 16)
        at += literals
        pos += literals
        held >>= literals
        left -= literals
        flags = held | words.shift_left(words.load32(packed.src, at) & 0xFFFF, left)
        if flags & 1:  # a literal that takes the word's last flag
            out.data[pos] = packed.src[at + 2]
            at, held, left, pos = at + 3, flags >> 1, 16, pos + 1
            continue
        far = flags >> 1 & 1
        used = 4 - 2 * far
        fetched = used >= left
        operands = words.load32(packed.src, at + 2 * fetched)
        distance = (256 + (~operands >> 3 & 0x1F00 & -far)) - (operands & 255)
        length = 2 + (operands >> 8 & 7 if far else flags >> 1 & 2 | flags >> 3 & 1)
        extended = far & (length == 2)
        length = (operands >> 16 & 255) + 1 if extended else length
        if distance > pos - start or length < 2 + extended:
            break
        words.copy_back(out.data, pos, distance, length)
        pos += length
        at += 2 * fetched + 1 + far + extended
        left += 16 * fetched - used
        held = flags >> used & (1 << left) - 1
    packed.at, packed.held, packed.left = at, held, left
    out.pos = packed.done = pos


def judge(data: Bytes, offset: int, moduled: bool = False) -> int:
    if offset < 0:
        return NO
    probe = _Probe(data, False)
    return probe.modules(offset) if moduled else probe.plain(offset)


def sift(data: Bytes, step: int, least: int) -> list[tuple[int, int]]:
    """Each place has the better of its verdicts as a plain and as a moduled stream."""
    found = []
    probe = _Probe(data, True)
    at = 0
    while at < len(data):
        # Would-be streams can overlap so much that time would run away. Then places are passed over.
        if probe.walked - (1 << 20) >> 5 <= at:
            verdict = max(probe.modules(at), probe.plain(at))
            if verdict >= least:
                found.append((at, verdict))
        at += step
    return found


class _Probe:
    """Follows streams without unpacking them. A hasty one takes a row of equal literals for padding, and gives up."""

    def __init__(self, data: Bytes, hasty: bool) -> None:
        self.data = data
        self.hasty = hasty
        self.at = self.size = self.walked = 0

    def plain(self, at: int) -> int:
        verdict = self._stream(at)
        if verdict and self.size < 32:
            return verdict - 1 if self.size else POSSIBLE
        return verdict

    def modules(self, start: int) -> int:
        if len(self.data) - start < 2:
            return NO
        size = left = _declared_size(self.data, start)
        verdict = EVIDENT if size >= 32 else TIDY
        at = start + 2
        while left > 0 and verdict:
            verdict = min(verdict, self._stream(at))
            if self.size < min(left, MODULE):
                return NO
            if self.size > min(left, MODULE):  # a few real last modules are too long
                verdict = min(verdict, TIDY if left < MODULE < size and self.size <= MODULE else POSSIBLE)
            left -= MODULE
            at = self.at + ((at - self.at) & 15)
        return NO if not size else min(verdict, POSSIBLE) if size & 1 else verdict

    def _stream(self, start: int) -> int:
        """EVIDENT for Sega's end mark, TIDY for another, and NO for none. Sets `at` and `size` to the end."""
        flags = words.peek64(self.data, start) & 0xFFFF
        left = 16
        at = start + 2
        size = same = previous = 0
        verdict = NO
        while at < len(self.data) and size <= MAX_SIZE:
            ahead = words.peek64(self.data, at)
            both = flags | words.shift_left(ahead & 0xFFFF, left)
            used = 1 if both & 1 else 2 if both & 2 else 4
            if used >= left:
                flags, left, at, ahead = both, left + 16, at + 2, ahead >> 16
            flags >>= used
            left -= used
            at += 1
            if used == 1:
                same = same + 1 if ahead & 255 == previous else 1
                previous = ahead & 255
                size += 1
                if same > 8 and self.hasty:
                    break
                continue
            same = 0
            distance = 256 - (ahead & 255)
            length = 2 + (both >> 1 & 2 | both >> 3 & 1)
            if used == 2:
                distance += 0x1F00 - (ahead >> 3 & 0x1F00)
                length = (ahead >> 8 & 7) + 2 if ahead & 0x700 else (ahead >> 16 & 255) + 1
                at += 1 if ahead & 0x700 else 2
                if length == 2:
                    continue
                if length == 1:
                    verdict = NO if at > len(self.data) else EVIDENT if ahead & 0xFFFF == 0xF000 else TIDY
                    break
            if distance > size:
                break
            size += length
        self.walked += at - start
        self.at, self.size = at, size
        return verdict
