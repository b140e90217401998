"""Packed data as source code for a build. The same input always gives the same text."""

import re

SUFFIXES = {"c": ".c", "asm": ".s", "db": ".asm"}
MARK = "Made by retropack"


def identifier(text: str) -> str:
    """Letters, digits and underscores from any name. Other scripts become code points, so that they stay distinct."""
    name = re.sub(r"\W", "_", re.sub(r"[^\x00-\x7F]", lambda match: f"u{ord(match[0]):04x}", text))
    return name if name[:1].isalpha() else f"data_{name}"


def emit(language: str, stem: str, format: str, packed: bytes, raw_size: int) -> dict[str, bytes]:
    """The files, by suffix. Every symbol has a suffix too, so none can be a keyword or a register."""
    name = identifier(stem)
    note = f"{MARK}: {format}, {raw_size} bytes packed into {len(packed)}."
    if language == "c":
        array = f"const unsigned char {name}_packed[{max(1, len(packed))}]"
        files = {
            ".c": [
                f"/* {note} */",
                f"_Alignas(4) {array} = {{",
                *_rows("    ", "0x{:02X}", packed or b"\0", ","),
                "};",
            ],
            ".h": [
                f"/* {note} */",
                "#pragma once",
                f"#define {name}_packed_size {len(packed)}",
                f"#define {name}_raw_size {raw_size}",
                '#ifdef __cplusplus\nextern "C"\n#else\nextern\n#endif',
                f"{array};",
            ],
        }
    elif language == "asm":
        files = {
            ".s": [
                f"/* {note} */",
                '    .section .note.GNU-stack, "", %progbits',
                "    .section .rodata",
                f"    .global {name}_packed, {name}_packed_end, {name}_packed_size, {name}_raw_size",
                "    .balign 4",
                f"{name}_packed_size:\n    .long {len(packed)}",
                f"{name}_raw_size:\n    .long {raw_size}",
                f"{name}_packed:",
                *_rows("    .byte ", "0x{:02X}", packed),
                f"{name}_packed_end:",
            ]
        }
    else:
        files = {".asm": [f"; {note}", f"{name}_packed:", *_rows("    db ", "${:02X}", packed), f"{name}_packed_end:"]}
    return {suffix: "".join(f"{line}\n" for line in lines).encode("ascii") for suffix, lines in files.items()}


def _rows(lead: str, number: str, data: bytes, tail: str = "") -> list[str]:
    return [lead + ", ".join(map(number.format, data[at : at + 16])) + tail for at in range(0, len(data), 16)]
