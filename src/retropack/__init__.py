"""Unpack retro-game data, and pack it again as small as the format allows.

The names in `__all__` are the whole public surface; see docs/api.md. Submodules are private.
"""

import importlib
import warnings
from typing import TYPE_CHECKING

from retropack.codecs.api import compress, formats
from retropack.codecs.codec import Format, Stream
from retropack.codecs.options import Option
from retropack.core.errors import DataError, Error, HardwareWarning, LimitError, OptionError
from retropack.core.streams import COMPILED
from retropack.rom.reading import decompress, info, read

# Imported on first use, to keep start-up short.
_LAZY = {
    "rom.replacing": ("replace",),
    "rom.scanning": ("scan",),
    "codecs.choosing": ("compare",),
    "codecs.gba_huffman.console": ("HuffUnComp", "huff_uncomp"),
    "codecs.matching": ("matching",),
    "containers.series": ("read_series", "write_series"),
    "graphics.converting.api": ("Converted", "convert"),
    "graphics.view": ("from_png", "to_png"),
    "identifying.api": ("identify",),
    "project.building": ("build",),
    "project.extracting": ("Extracted", "extract"),
    "records.hits": ("Edited", "Hit", "Replacement"),
    "records.identified": ("Identified",),
    "rom.patches": ("make_patch",),
    "spectrum.api": ("animate",),
}
if TYPE_CHECKING:
    from retropack.codecs.choosing import compare
    from retropack.codecs.gba_huffman.console import HuffUnComp, huff_uncomp
    from retropack.codecs.matching import matching
    from retropack.containers.series import read_series, write_series
    from retropack.graphics.converting.api import Converted, convert
    from retropack.graphics.view import from_png, to_png
    from retropack.identifying.api import identify
    from retropack.project.building import build
    from retropack.project.extracting import Extracted, extract
    from retropack.records.hits import Edited, Hit, Replacement
    from retropack.records.identified import Identified
    from retropack.rom.patches import make_patch
    from retropack.rom.replacing import replace
    from retropack.rom.scanning import scan
    from retropack.spectrum.api import animate
else:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f"retropack.{module}"), name)
        raise AttributeError(f"module 'retropack' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__version__ = "0.1.0"
__all__ = [
    "COMPILED",
    "Converted",
    "DataError",
    "Edited",
    "Error",
    "Extracted",
    "Format",
    "HardwareWarning",
    "Hit",
    "HuffUnComp",
    "Identified",
    "LimitError",
    "Option",
    "OptionError",
    "Replacement",
    "Stream",
    "animate",
    "build",
    "compare",
    "compress",
    "convert",
    "decompress",
    "extract",
    "formats",
    "from_png",
    "huff_uncomp",
    "identify",
    "info",
    "make_patch",
    "matching",
    "read",
    "read_series",
    "replace",
    "scan",
    "to_png",
    "write_series",
]

if not COMPILED:
    warnings.warn(
        "retropack is not compiled, so it is slow; install it again with a C compiler at hand",
        RuntimeWarning,
        stacklevel=2,
    )
