"""Pack and unpack an example in each of the four core formats with the command line: demo.py FOLDER."""

import subprocess
import sys
from pathlib import Path

import art

EXAMPLES = (
    ("tiles.bin", art.tile_bank(), ["-f", "micro-machines"]),
    ("sprites.bin", art.gba_tiles(), ["-f", "gba-huffman"]),
    ("hills.map", art.tilemap(), ["-f", "dkc3-tilemap"]),
    ("frame1.scr", art.spectrum_screen(1), ["-f", "zx-delta", "--previous", "frame0.scr"]),
)


def retropack(folder: Path, *args: str) -> None:
    print("$ retropack", *args, flush=True)
    subprocess.run([sys.executable, "-m", "retropack", *args], cwd=folder, check=True)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "frame0.scr").write_bytes(art.spectrum_screen(0))
    for name, raw, flags in EXAMPLES:
        (folder / name).write_bytes(raw)
        retropack(folder, "compress", *flags, name, "-o", f"{name}.packed")
        retropack(folder, "decompress", *flags, f"{name}.packed", "-o", f"{name}.again")
        if (folder / f"{name}.again").read_bytes() != raw:
            sys.exit(f"{name} did not come back the same")
        print()
    print(f"All four came back byte for byte. The files are in {folder}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
