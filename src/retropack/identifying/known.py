"""Tries the formats that have names, and data that is not packed at all."""

from collections.abc import Iterator
from functools import cache

from retropack.codecs import CODECS, RAW
from retropack.codecs.api import pack
from retropack.codecs.codec import POSSIBLE, TIDY, Codec, Stream
from retropack.codecs.options import Options
from retropack.core.errors import Error
from retropack.identifying.headers import substance
from retropack.identifying.leads import Lead, Run
from retropack.identifying.seeds import widened
from retropack.identifying.walking import Material
from retropack.records.identified import Identified

LEAST_RAW = 32
LONGEST_RUN = 1100  # of literals, in most formats


def is_open_ended(codec: Codec) -> bool:
    """Whether its streams do not say where they end."""
    return "size" in codec.extent(0, 0)


def stored_whole(material: Material) -> Iterator[Identified]:
    offset = material.image.find(material.dump)
    if offset >= 0:
        size = len(material.dump)
        again = material.image.find(material.dump, offset + 1)
        notes = (f"The same bytes are also at 0x{again:X}.",) if again >= 0 else ()
        yield Identified(offset, RAW, None, size, size, 0, {"size": size}, notes)


def stored_parts(material: Material) -> Iterator[Identified]:
    """Parts of the dump that lie in the image as they are, and are too long to be the literals of a stream."""
    image, dump = material.image, material.dump
    passed = 0
    for pos in range(0, len(dump), max(LONGEST_RUN // 4, len(dump) // 64)):
        sample = dump[pos : pos + 2 * LEAST_RAW]
        if pos >= passed and len(set(sample)) > 2 and (offset := image.find(sample)) >= 0:
            run = widened(material, Run(8 * offset, pos, len(sample)), len(dump))
            passed = run.pos + run.length
            if substance(dump[run.pos : passed]) > LONGEST_RUN:
                yield _stored(run)


def _stored(run: Run) -> Identified:
    note = "The image and the dump agree this far; the data itself may be shorter."
    return Identified(run.bit // 8, RAW, None, run.length, run.length, run.pos, {"size": run.length}, (note,))


def stored_at(material: Material, lead: Lead) -> Iterator[Identified]:
    """Nearly all of a lead in one piece. Less than that would be a run of literals within a stream."""
    longest = widened(material, max(lead.runs, key=lambda run: run.length), len(material.dump))
    outside = sum(run.length for run in lead.runs if not longest.pos <= run.pos < longest.pos + longest.length)
    if longest.length >= LEAST_RAW and 4 * outside < longest.length:
        yield _stored(longest)


def by_probe(material: Material, signed: bool) -> Iterator[Identified]:
    """The streams that `scan` would consider, of the formats with a magic or of the others that leave no lead."""
    probes: dict[object, list[Codec]] = {}
    for codec in CODECS.values():
        if codec.probe and codec.probe.sift and (codec.magic if signed else not codec.magic and _hides_literals(codec)):
            probes.setdefault(codec.probe.sift, []).append(codec)
    for codecs in probes.values():
        probe = codecs[0].probe
        assert probe and probe.sift
        for offset, _ in probe.sift(material.image, codecs[0].alignment, POSSIBLE if signed else TIDY):
            for codec in codecs:
                if not signed or codec.is_named_at(material.image, offset):
                    yield from _unpacked(material, codec, offset)


@cache
def _hides_literals(codec: Codec) -> bool:
    sample = bytes(k * 37 & 255 for k in range(1, 65))
    packed, _ = pack(sample, codec.name, "smallest", {})
    return not any(sample[at : at + 6] in packed for at in range(len(sample) - 5))


def near(material: Material, last: int, reach: int) -> Iterator[Identified]:
    """The streams that start at `last` or up to `reach` bytes before it."""
    image = material.image
    stop = last + 2 * len(material.dump) + 64  # bytes that are no stream could unpack for a long time
    for codec in CODECS.values():
        if codec.name == RAW or not (codec.variants or codec.probe or is_open_ended(codec)):
            continue  # it is no way of packing
        for offset in range(min(last, len(image) - 1), max(-1, last - reach), -1):
            if not codec.magic or codec.is_named_at(image, offset):
                yield from _unpacked(material, codec, offset, stop)


def whole_file(material: Material) -> Iterator[Identified]:
    for codec in CODECS.values():
        if codec.name != RAW:
            yield from _unpacked(material, codec, 0)


def open_ended_twin(material: Material, found: Identified) -> Identified | None:
    """A named format that reads the same stream as a description with no header and no end mark."""
    wanted = material.dump[found.dump_offset : found.dump_offset + found.size]
    for codec in filter(is_open_ended, CODECS.values()):
        stream = _read(material.image, codec, found.offset, {"size": found.size})
        if stream and stream.data == wanted:
            return found._replace(format=codec.name, description=None, notes=())
    return None


def _read(image: bytes | memoryview, codec: Codec, offset: int, options: Options) -> Stream | None:
    try:
        raw, end, _ = codec.decode(image, offset, None, **codec.settle("read", options))
    except Error:
        return None
    return Stream(raw, end - offset, codec.name)


@cache
def _readings(codec: Codec) -> list[Options]:
    """The sets of reading options that are worth a try."""
    sets = [{}, *(codec.probe.readings if codec.probe else ()), *(codec.only("read", each) for each in codec.variants)]
    settled = [codec.settle("read", each) for each in sets]
    return [each for count, each in enumerate(sets) if settled[count] not in settled[:count]]


def _unpacked(material: Material, codec: Codec, offset: int, stop: int | None = None) -> Iterator[Identified]:
    """The stream at an offset, if it is part of the dump or the dump is part of it."""
    dump = material.dump
    image = memoryview(material.image)[:stop]
    readings = _readings(codec)
    if is_open_ended(codec):
        start = _read(image, codec, offset, {"size": min(32, len(dump))})
        readings = [{"size": len(dump)}] if start and dump.startswith(start.data) else []
    for options in readings:
        stream = _read(image, codec, offset, options)
        if not stream or len(set(stream.data[:4096])) < 3 or len(stream.data) < min(16, len(dump)):
            continue
        size = len(stream.data)
        if (place := dump.find(stream.data)) >= 0:
            yield Identified(offset, codec.name, None, stream.packed_size, size, place, dict(options))
        elif not is_open_ended(codec) and codec.magic and (place := stream.data.find(dump)) >= 0:
            note = f"The dump is only a part of this stream, from its byte 0x{place:X} on."
            yield Identified(offset, codec.name, None, stream.packed_size, size, -place, dict(options), (note,))
