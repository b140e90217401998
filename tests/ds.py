"""DS images, archives and graphics files of our own making. ndspy, the judge, puts them together."""

import random
import struct

from support import judge

ARM9_ADDRESS, OVERLAY_ADDRESS, PACKED_END = 0x02000000, 0x02100000, 0xB14
FOOTER = b"\x21\x06\xc0\xde" + bytes(range(8))
SIGNATURE = b"ac\x01\x00" + bytes(range(0x84))


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def code(size, seed=0):
    """Words that repeat, as those of a program do."""
    rng = random.Random(seed)
    words = [rng.randbytes(4) for _ in range(40)]
    return b"".join(rng.choices(words, k=size // 4))


def arm9(size=0x6000, seed=0):
    data = bytearray(code(size, seed))
    end = ARM9_ADDRESS + size
    data[0xB00:0xB24] = struct.pack("<7I", end, end, end, end, end, 0, 0) + b"\x21\x06\xc0\xde\xde\xc0\x06\x21"
    return bytes(data)


def graphics(magic, section, fields, payload, more=b""):
    body = section + struct.pack("<I", 8 + len(fields) + len(payload)) + fields + payload + more
    return magic + struct.pack("<HHIHH", 0xFEFF, 0x100, 16 + len(body), 16, 1 + bool(more)) + body


def colours(count, seed=0):
    return struct.pack(f"<{count}H", *random.Random(seed).sample(range(0x8000), count))


def nclr(payload, slots=(), bits=4):
    more = b"PMCP" + struct.pack(f"<IHHI{len(slots)}H", 16 + 2 * len(slots), len(slots), 0xBEEF, 8, *slots)
    size = 512 - len(payload) if slots else len(payload)
    return graphics(b"RLCN", b"TTLP", struct.pack("<4I", 2 + bits // 4, 0, size, 16), payload, more * bool(slots))


def ncgr(payload, width=None, bits=4, bitmap=False, more=b""):
    shape = (len(payload) // (8 * bits * width), width) if width else (0xFFFF, 0xFFFF)
    fields = struct.pack("<2H5I", *shape, 2 + bits // 4, 0, bitmap, len(payload), 24)
    return graphics(b"RGCN", b"RAHC", fields, payload, more)


def nscr(entries, width, bits=4, kind=0):
    payload = bytes(entries) if kind == 1 else struct.pack(f"<{len(entries)}H", *entries)
    fields = struct.pack("<4HI", 8 * width, 8 * len(entries) // width, bits == 8, kind, len(payload))
    return graphics(b"RCSN", b"NRCS", fields, payload)


def lz10(data):
    return bytes(judge("ndspy.lz10").compress(data))


def folder_of(paths, first=0):
    """The root folder for these paths, and the paths in the order of their numbers."""
    order = []

    def folder(prefix):
        rests = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
        made = judge("ndspy.fnt").Folder(files=[rest for rest in rests if "/" not in rest], firstID=first + len(order))
        order.extend(prefix + name for name in made.files)
        for name in dict.fromkeys(rest.partition("/")[0] for rest in rests if "/" in rest):
            made.folders.append((name, folder(f"{prefix}{name}/")))
        return made

    return folder(""), order


def narc(members):
    """Of a list, or of a dict by path."""
    archive = judge("ndspy.narc").NARC()
    if isinstance(members, dict):
        archive.filenames, order = folder_of(members)
        members = [members[path] for path in order]
    archive.files, archive.endiannessOfBeginning = list(members), ">"  # as in retail games
    return bytes(archive.save())


def cartridge(files, overlays=(), packed_arm9=False):
    """`overlays` are pairs of the code and whether it is packed."""
    rom, pack = judge("ndspy.rom").NintendoDSRom(), judge("ndspy.codeCompression").compress
    rom.name, rom.arm9PostData, rom.rsaSignature = b"EXAMPLE", FOOTER, SIGNATURE
    rom.arm9RamAddress = rom.arm9EntryAddress = ARM9_ADDRESS
    rom.deviceCapacity = 0
    rom.arm9, rom.arm7 = arm9(), code(0x400, 7)
    if packed_arm9:
        rom.arm9 = bytearray(pack(rom.arm9, isArm9=True))
        struct.pack_into("<I", rom.arm9, PACKED_END, ARM9_ADDRESS + len(rom.arm9))
    rom.iconBanner = b"\1\0" + bytes(0x83E)
    rom.files, rom.arm9OverlayTable = [], b""
    for k, (data, packed) in enumerate(overlays):
        rom.files.append(bytes(pack(data)) if packed else data)
        flags = 1 << 24 | len(rom.files[k]) if packed else 0
        rom.arm9OverlayTable += struct.pack("<8I", k, OVERLAY_ADDRESS, len(data), 0, 0, 0, k, flags)
    rom.filenames, order = folder_of(files, len(overlays))
    rom.files += [files[path] for path in order]
    return bytes(rom.save())


def word(data, at):
    return struct.unpack_from("<I", data, at)[0]


def poked(data, at, value, form="<I"):
    data = bytearray(data)
    struct.pack_into(form, data, at, value)
    return bytes(data)


def extents(rom):
    return list(struct.iter_unpack("<II", rom[word(rom, 0x48) :][: word(rom, 0x4C)]))
