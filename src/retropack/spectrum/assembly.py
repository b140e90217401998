"""The assembler source that goes with a binary: one of the templates, filled in, with the players that it calls."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from retropack.spectrum.animation import MARK, Settings
from retropack.spectrum.dialects import player_source

TEMPLATES = Environment(
    loader=PackageLoader("retropack.spectrum"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
)
DEFINITION = re.compile(r"(?m)^(\w+)(:| +equ\b)")
LOAD_NOTE = ";   "  # starts a comment that names a file


def write_source(template: str, settings: Settings, binary: str | None, **values: object) -> bytes:
    """`binary` is the name of the file to include at the end, if any."""
    player = player_source(f"{settings.dialect}.asm")
    player = re.sub(r"(?m)^(prose_pages +equ )27", rf"\g<1>{settings.frame_size // 256}", player)
    players = player + "\n" + player_source("zx0.asm")
    text = TEMPLATES.get_template(f"{template}.asm").render(
        players=players, dialect=settings.dialect, once=settings.once, **values
    )
    text += "\nanim_data:" * (binary is not None)
    text = _relabel(text, settings.label) if settings.label else text
    include = f'\n                incbin "{binary}"\n' * (binary is not None)
    return f"{MARK} Use, change and ship it freely, with no conditions.\n{text}{include}".encode()


def _relabel(text: str, label: str) -> str:
    """Start every label with the user's own, so that several animations can go into one program."""
    names = {name: f"{label}_{name.removeprefix('anim_')}" for name, _ in DEFINITION.findall(text)}

    def rename(words: str, pattern: str) -> str:
        return re.sub(pattern, lambda found: names.get(found[0], found[0]), words)

    lines = []
    for line in text.split("\n"):
        code, semicolon, comment = line.partition(";")
        # In a comment, "code" and "compact" are plain words. Only names with an underscore are surely labels.
        lines.append(
            line if line.startswith(LOAD_NOTE) else rename(code, r"\w+") + semicolon + rename(comment, r"\w+_\w+")
        )
    return "\n".join(lines)
