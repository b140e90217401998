"""Packed data as source code for a build. The same input always gives the same text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

SUFFIXES = {"c": ".c", "asm": ".s", "db": ".asm"}
MARK = "Made by retropack"


class Part(NamedTuple):
    """One stream."""

    format: str
    packed: bytes
    raw_size: int


def identifier(text: str) -> str:
    """Letters, digits and underscores from any name. Other scripts become code points, so that they stay distinct."""
    name = re.sub(r"\W", "_", re.sub(r"[^\x00-\x7F]", lambda match: f"u{ord(match[0]):04x}", text))
    return name if name[:1].isalpha() else f"data_{name}"


def emit(language: str, stem: str, format: str, packed: bytes, raw_size: int) -> dict[str, bytes]:
    """The files of one stream, by suffix. Every symbol has a suffix too, so none can be a keyword or a register."""
    name = identifier(stem)
    parts = {name: Part(format, packed, raw_size)}
    note = f"{format}, {raw_size} bytes packed into {len(packed)}"
    files = {SUFFIXES[language]: _data(language, parts)}
    if language == "c":
        files[".h"] = _header(parts, {})
    return _texts(files, note)


def emit_parts(language: str, stem: str, parts: Mapping[str, Part], numbers: Mapping[str, int]) -> dict[str, bytes]:
    """The same for several streams, with further constants. Source for GNU as gets a header too."""
    name = identifier(stem)
    named = {f"{name}_{key}": part for key, part in parts.items()}
    constants = {f"{name}_{key}": number for key, number in numbers.items()}
    lines = _data(language, named)
    if language == "db":
        for symbol, part in named.items():
            constants |= _facts(symbol, part)
        files = {".asm": lines + [f"{key} equ {number}" for key, number in constants.items()]}
    else:
        files = {SUFFIXES[language]: lines, ".h": _header(named, constants)}
    return _texts(files, ", ".join(f"{key} as {identifier(part.format)}" for key, part in parts.items()))


def _data(language: str, parts: Mapping[str, Part]) -> list[str]:
    lines = ['    .section .note.GNU-stack, "", %progbits', "    .section .rodata"] if language == "asm" else []
    for name, (_, packed, raw_size) in parts.items():
        if language == "c":
            lines += [
                f"_Alignas(4) {_array(name, packed)} = {{",
                *_rows("    ", "0x{:02X}", packed or b"\0", ","),
                "};",
            ]
        elif language == "asm":
            lines += [
                f"    .global {name}_packed, {name}_packed_end, {name}_packed_size, {name}_raw_size",
                "    .balign 4",
                f"{name}_packed_size:\n    .long {len(packed)}",
                f"{name}_raw_size:\n    .long {raw_size}",
                f"{name}_packed:",
                *_rows("    .byte ", "0x{:02X}", packed),
                f"{name}_packed_end:",
            ]
        else:
            lines += [f"{name}_packed:", *_rows("    db ", "${:02X}", packed), f"{name}_packed_end:"]
    return lines


def _header(parts: Mapping[str, Part], constants: Mapping[str, int]) -> list[str]:
    lines = ["#pragma once", *(f"#define {key} {number}" for key, number in constants.items())]
    for name, part in parts.items():
        lines += [f"#define {key} {number}" for key, number in _facts(name, part).items()]
        lines += ['#ifdef __cplusplus\nextern "C"\n#else\nextern\n#endif', f"{_array(name, part.packed)};"]
    return lines


def _facts(name: str, part: Part) -> dict[str, int]:
    """The last exists only for the format in use, so that `#if` can choose the routine to unpack it."""
    sizes = {f"{name}_packed_size": len(part.packed), f"{name}_raw_size": part.raw_size}
    return sizes | {f"{name}_is_{identifier(part.format)}": 1}


def _array(name: str, packed: bytes) -> str:
    return f"const unsigned char {name}_packed[{max(1, len(packed))}]"


def _texts(files: Mapping[str, list[str]], note: str) -> dict[str, bytes]:
    texts = {}
    for suffix, lines in files.items():
        comment = f"; {MARK}: {note}." if suffix == ".asm" else f"/* {MARK}: {note}. */"
        texts[suffix] = "".join(f"{line}\n" for line in (comment, *lines)).encode("ascii")
    return texts


def _rows(lead: str, number: str, data: bytes, tail: str = "") -> list[str]:
    return [lead + ", ".join(map(number.format, data[at : at + 16])) + tail for at in range(0, len(data), 16)]
