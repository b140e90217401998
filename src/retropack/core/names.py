"""Tells equal names apart, and makes the paths of an image's files fit for any file system."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

UNSAFE = re.compile(r'[<>:"/\\|?*\0-\x1f]|[. ]$|^ ')
DEVICES = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # to Windows
MOST_BYTES = 200  # file systems allow a name 255, and suffixes are still to come


class Names:
    """The names in one folder. With `fold`, those that differ only in case count as equal."""

    def __init__(self, taken: Iterable[str] = (), fold: bool = False) -> None:
        self.key = str.casefold if fold else str
        self.taken = set(map(self.key, taken))
        self.repeats: Counter[str] = Counter()

    def claim(self, wanted: str, suffixes: Iterable[str] = ("",)) -> str:
        """`wanted`, or that with ~2, ~3 and so on, such that it is new with each of the suffixes."""
        name, key = wanted, self.key(wanted)
        while not self.taken.isdisjoint(keys := [self.key(name + suffix) for suffix in suffixes]):
            self.repeats[key] += 1
            name = f"{wanted}~{self.repeats[key] + 1}"
        self.taken.update(keys)
        return name


class SafePaths:
    """Gives each path one that stays in its folder, is valid on Windows, and is unlike the others in any case.

    The files will get one of the `suffixes`. The `reserved` names are taken already in the top folder.
    """

    def __init__(self, suffixes: Iterable[str], reserved: Iterable[str]) -> None:
        self.suffixes = ("", *suffixes)
        self.names: dict[str, Names] = defaultdict(lambda: Names(fold=True), {"": Names(reserved, fold=True)})
        self.folders = {"": ""}

    def file(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return self._folder(folder) + self.names[folder].claim(_safe(name), self.suffixes)

    def _folder(self, path: str) -> str:
        parent = ""
        for name in path.split("/") if path not in self.folders else ():
            folder = f"{parent}/{name}" if parent else name
            if folder not in self.folders:
                self.folders[folder] = self.folders[parent] + self.names[parent].claim(_safe(name)) + "/"
            parent = folder
        return self.folders[path]


def _safe(name: str) -> str:
    name = UNSAFE.sub("_", name.encode()[:MOST_BYTES].decode(errors="ignore"))
    return "_" + name if not name or DEVICES.match(name) else name
