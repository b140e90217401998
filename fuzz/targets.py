"""What is fuzzed. Each target takes any bytes and gives an answer or a retropack.Error; all else is a fault."""

import contextlib
import hashlib
import re
import struct
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import container_targets
import file_targets
import numpy as np

import retropack
from retropack.codecs import CODECS, described, named
from retropack.codecs.codec import POSSIBLE
from retropack.codecs.described import shipped
from retropack.codecs.rnc.checksum import crc
from retropack.platforms import PLATFORMS
from retropack.platforms.image import Image
from retropack.project import manifest
from retropack.spectrum import dialects
from retropack.spectrum.animation import Settings
from retropack.spectrum.binary import read_binary
from retropack.spectrum.sca import read_sca

# A format, the options for both directions, and those for one.
VARIANTS: list[tuple[str, dict[str, Any], dict[str, Any], dict[str, Any]]] = [
    *((format.name, {}, {}, {"goal": goal}) for format in retropack.formats() for goal in format.goals),
    *(
        (codec.name, both, {}, {key: value for key, value in variant.items() if key not in both})
        for codec in CODECS.values()
        for variant in codec.variants
        for both in [codec.only("read", variant)]
        if variant and not variant.get("shared_table")  # that search is too slow to fuzz
    ),
    ("micro-machines", {}, {"dialect": "article"}, {"goal": "fast"}),
    ("micro-machines", {}, {}, {"long_counts": True}),
    ("gba-huffman", {}, {"bios": True}, {"bits": 4}),
    ("dkc3-tilemap", {}, {}, {"goal": "original"}),
    ("zx-delta", {"dialect": "prose", "frame_size": 600}, {}, {}),
    ("zx-delta", {"dialect": "compact", "frame_size": 600}, {}, {}),
    ("zx-delta", {"dialect": "compact"}, {}, {}),
    ("gba-bitunpack", {"source_bits": 8, "output_bits": 32, "addend": 0x7FFFFFFF, "add_to_zeros": True}, {}, {}),
    ("zx0", {"version": 1}, {}, {"goal": "fast"}),
    ("lc-lz2", {"little_endian": True}, {}, {}),
    ("rnc", {"key": 0x1234}, {}, {"method": 1}),
    ("rnc", {"key": 0x1234}, {}, {"method": 2}),
    ("rnc", {}, {}, {"method": 2, "goal": "original"}),
    ("heatshrink", {}, {"size": 100}, {}),
    ("okumura", {}, {"size": 100}, {}),
]
# Between them, these use every key of a description.
DESCRIPTIONS = [
    path.read_bytes()
    for folder in (Path(shipped.__file__).parent, Path(__file__).parents[1] / "tests/golden/described-1")
    for path in sorted(folder.glob("*.toml"))
]


def exact(data: bytes) -> memoryview:
    """A copy with nothing after its last byte, where `bytes` would hide a read of one too many."""
    return np.frombuffer(data, np.uint8).copy().data


def decoder(data: bytes) -> object:
    name, both, reading, _ = VARIANTS[data[0] % len(VARIANTS)]
    if name == "rnc" and len(data) > 19:  # mend the body's size and CRC, or no changed body would reach the decoder
        body = data[19:]
        data = data[:9] + struct.pack(">I2sH", len(body), data[13:15], crc(body, 0, len(body))) + data[17:]
    stream = retropack.read(exact(data[1:]), name, **both, **reading)
    assert stream.packed_size < len(data)
    if len(stream.data) < 8000:
        with contextlib.suppress(retropack.DataError):  # a cost model may need bytes beyond a Huffman stream
            facts = retropack.info(data[1:], name, tokens=True, **both, **reading)
            assert (facts["size"], facts["packed_size"]) == (len(stream.data), stream.packed_size)
    if not stream.warnings:  # nothing past the packed size matters
        assert retropack.read(exact(data[1 : 1 + stream.packed_size]), name, **both, **reading) == stream
    return stream


def encoder(data: bytes) -> object:
    name, both, _, writing = VARIANTS[data[0] % len(VARIANTS)]
    raw = data[1:300]
    if name == "nemesis":
        raw += bytes(-len(raw) % 32)
    if name == "zx-delta":
        size = both.get("frame_size", 6912)
        raw = (bytes(6000 if size > 6000 else 0) + raw * 2).ljust(size, b"\0")[:size]
    with warnings.catch_warnings(action="ignore"):
        packed = retropack.compress(
            exact(raw), name, **both, **({"goal": "fast"} if name == "dkc-graphics" else writing)
        )
    try:
        assert retropack.decompress(packed, name, **{**named(name).extent(len(raw), len(packed)), **both}) == raw
    except retropack.Error as error:
        raise AssertionError("our own stream is refused") from error
    return packed


def header(data: bytes) -> object:
    """The bytes lie where one kind of image has its header, and end in an address."""
    at = (0, 0x7FC0, 0xFFC0, 0x81C0)[data[0] & 3]
    rom = bytearray(at) + data[1:]
    rom += bytes(-(len(rom) - (512 if at == 0x81C0 else 0)) % 1024 if data[0] & 4 else 0)
    image = Image(exact(bytes(rom)), list(PLATFORMS)[data[-1] % len(PLATFORMS)] if data[0] & 32 else None)
    image.platform.mend(image.rom, bytearray(image.rom))
    offset = image.offset(int.from_bytes(data[-4:], "little"))
    assert image.offset(image.address(offset) or 0) == offset
    return image.kind, image.title, offset, rom[at:]


def rom(data: bytes) -> object:
    """Scan a small image, replace its first stream, and make a patch."""
    image = data[1:]
    hits = retropack.scan(exact(image), all=True, max_size=4096)
    edited = None
    if hits:
        edited = retropack.replace(
            image, data[: 2 * data[0]], hits[0].offset, hits[0].format, relocate=True, goal="fast"
        )
        edited = edited.replacement, retropack.make_patch(image, edited.rom, "bps" if data[0] & 4 else "ips")
    return hits, edited


def toml(data: bytes) -> object:
    parsed = manifest.parse(data)
    assert manifest.parse(manifest.dump(parsed)) == parsed
    return parsed


def description(data: bytes) -> object:
    """The text of a description, a zero, and bytes that are both packed with it and read as its stream."""
    text, _, rest = data.partition(b"\0")
    codec = described.from_text("fuzzed.toml", text)
    answers: list[object] = [codec.probe.sift(exact(rest[:60]), 1, POSSIBLE) if codec.probe else None]
    with contextlib.suppress(retropack.DataError, retropack.LimitError):
        answers.append(codec.decode(exact(rest), 0, None, size=None if codec.probe else len(rest)))
    raw = rest[:200]
    packed = codec.encode(exact(raw), "smallest")
    try:
        back = codec.decode(exact(packed), 0, None, size=codec.extent(len(raw), len(packed)).get("size"))
    except retropack.Error as error:
        raise AssertionError("our own stream is refused") from error
    assert back[0] == raw
    return answers, packed


def described_stream(data: bytes) -> object:
    """Any bytes as a stream of a sound description."""
    return description(DESCRIPTIONS[data[0] % len(DESCRIPTIONS)] + b"\0" + data[1:])


def dump(data: bytes) -> object:
    """An image and then a dump, whose size the first byte gives. Whatever is found must unpack to what it claims."""
    image, raw = data[1 : -data[0] or None], data[-data[0] :]
    found = retropack.identify(exact(image), exact(raw))
    for each in found:
        codec = named(each.format) if each.format else described.from_text("found.toml", str(each.description).encode())
        try:
            back = codec.decode(image, each.offset, None, **codec.settle("read", each.options))[0]
        except retropack.Error as error:
            raise AssertionError("a stream that was found is refused") from error
        shared = raw[max(0, each.dump_offset) :][: each.size]
        assert len(back) == each.size and back.startswith(shared, max(0, -each.dump_offset))
    return found


def hidden_stream(data: bytes) -> object:
    """The bytes are packed with a sound description, and their stream is looked for."""
    raw = data[1:256]
    packed = described.from_text("", DESCRIPTIONS[data[0] % len(DESCRIPTIONS)]).encode(raw, "fast")
    return dump(bytes([len(raw)]) + b"junk" + packed + raw)


def sca(data: bytes) -> object:
    """The bytes are the start of a file that is long enough for two frames."""
    return read_sca(data + bytes(2 * 6912))


def binary(data: bytes) -> object:
    """What `anim --unpack` reads: the code dialect has no other decoder."""
    settings = Settings(("code", "code", "compact", "prose")[data[0] & 3], second_stage="ram" if data[0] & 4 else None)
    return read_binary(data[1:], settings._replace(frame_size=256), bytes(256) if data[0] & 8 else None)


TARGETS: dict[str, Callable[[bytes], object]] = (
    {
        target.__name__: target
        for target in (
            decoder,
            encoder,
            header,
            rom,
            toml,
            description,
            described_stream,
            dump,
            hidden_stream,
            sca,
            binary,
        )
    }
    | container_targets.TARGETS
    | file_targets.TARGETS
)


def outcome(name: str, data: bytes) -> str:
    """A digest of the answer or the error, by which compiled and interpreted runs are compared."""
    try:
        result = TARGETS[name](data) if data else None
    except retropack.Error as error:
        result = error
    return hashlib.sha256(repr(result).encode()).hexdigest()


def seeds(name: str) -> list[bytes]:
    for module in (container_targets, file_targets):
        if name in module.TARGETS:
            return module.seeds(name)
    raw = (b"\0\1" * 20 + bytes(range(40)) + b"retropack" * 5 + bytes(range(40, 20, -1)) + bytes(55))[:200]
    if name in ("decoder", "encoder"):
        inputs = [bytes([k]) + raw for k in range(len(VARIANTS))]
        if name == "encoder":
            return inputs
        streams = [bytes([k]) + bytes(8) for k in range(len(VARIANTS))]
        for data in inputs:
            with contextlib.suppress(retropack.Error):
                streams.append(data[:1] + encoder(data))  # type: ignore[operator]
        return streams
    if name == "description":
        return [re.sub(rb"#.*", b"", text) + b"\0" + raw[20:80] for text in DESCRIPTIONS]
    if name == "described_stream":
        return [
            bytes([k]) + described.from_text("", text).encode(raw, "smallest") for k, text in enumerate(DESCRIPTIONS)
        ]
    if name == "hidden_stream":
        return [bytes([k]) + raw for k in range(len(DESCRIPTIONS))]
    if name == "dump":
        return [bytes([len(raw)]) + stream[1:] + raw for stream in seeds("described_stream")]
    gba = bytearray(0xC0) + struct.pack("<I", 0x080000C4)
    gba[3], gba[0xB2] = 0xEA, 0x96
    if name == "header":
        modes = ((5, 0x20), (6, 0x31), (7, 0x20))
        snes = [b"%c%-21s%c\0\x0a\0\0\0\0\xff\xff\0\0" % (kind, b"TITLE", mode) for kind, mode in modes]
        return [b"\0" + gba[:0xC0] + b"\0\0\0\x08", *(start + bytes(32) + b"\0\x80\x80\0" for start in snes)]
    if name == "rom":
        packed = [retropack.compress(raw, format) for format in ("lz10", "lz11", "gba-rle", "gba-huffman", "gba-diff8")]
        plain = b"\x40" + retropack.compress(raw, "dkc3-tilemap")
        # Each of these has a header, and code that loads the address of the stream after it.
        mega_drive = bytes(0x100) + b"SEGA".ljust(0x100, b"\0") + b"\x41\xf9\0\0\x02\x06"
        game_boy = bytes(0x104) + b"\xce\xed\x66\x66".ljust(0x4C, b"\0") + b"\x21\x53\x01"
        others = [mega_drive + retropack.compress(raw[:192], name) for name in ("kosinski", "nemesis", "enigma", "rnc")]
        others += [game_boy + retropack.compress(raw[:192], name) for name in ("lc-lz2", "lc-lz3", "hal")]
        return [plain, *(b"\x40" + image + b"\xff" * 200 for image in [*(gba + each for each in packed), *others])]
    if name == "binary":
        frame = raw + bytes(56)
        deltas = [
            dialects.encode(dialect, frame, bytes(256), 0x4000) for dialect in ("code", "code", "compact", "prose")
        ]
        return [bytes([8 + k]) + delta for k, delta in enumerate(deltas)] + [b"\4" + retropack.compress(frame, "zx0")]
    if name == "toml":
        assets = (
            manifest.Asset("a", 0x100, "lz10", layout="gba4", width=16, palette="b", palette_row=1),
            manifest.Asset("b", source="A.PR0", start=0, size=9, layout="linear8", tile="3x3", palette=4, tiles="a"),
        )
        return [manifest.dump(manifest.Manifest("game", "gba", "00", assets)).split(b"\n\n", 1)[1]]
    return [b"SCA" + struct.pack("<BHHBHBH", 1, 256, 192, 0, 2, 0, 14) + b"\1\2"]
