"""The described formats that have names. A description is read only when its format is used."""

from functools import cache
from pathlib import Path

from retropack.codecs.codec import Codec, Format
from retropack.codecs.described import MAX_SIZE, SIZE, codec_of, parse


def path_of(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.toml")


def _shipped(name: str, summary: str, suffix: str, magic: bytes = b"", ends: bool = True) -> Codec:
    description = cache(lambda: parse(path_of(name).read_bytes()))
    return codec_of(Format(name, summary, MAX_SIZE, options=(SIZE,)), suffix, description, magic, ends, variants=())


OKUMURA = _shipped("okumura", "Haruhiko Okumura's LZSS, which many games borrowed", ".lzs", ends=False)
SZDD = _shipped("szdd", "Microsoft's COMPRESS.EXE (DOS, Windows 3)", ".szdd", b"SZDD\x88\xf0\x27\x33A")
SAXMAN = _shipped("saxman", "Sonic the Hedgehog 2's music and sound driver (Mega Drive)", ".sax")
COMPER = _shipped("comper", "vladikcomper's LZ of 16-bit words (Mega Drive hacks)", ".comp")
PRS = _shipped("prs", "Sega's PRS (Saturn, Dreamcast)", ".prs")
LZF = _shipped("lzf", "Marc Lehmann's LZF, without a block header", ".lzf", ends=False)
HEATSHRINK = _shipped("heatshrink", "Scott Vokes's heatshrink, with -w 8 -l 4", ".hs", ends=False)
