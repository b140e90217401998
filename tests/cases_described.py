"""How the shared suite drives the shipped descriptions."""

from case import Case


def sized(raw):
    return raw or b"\0", {"size": len(raw) or 1}


CASES = [
    Case("okumura", {}, sized),
    Case("szdd", {}),
    Case("saxman", {}, lambda raw: (raw[:50000], {})),
    Case("comper", {}, lambda raw: (raw + bytes(len(raw) & 1), {})),
    Case("prs", {}),
    Case("lzf", {}, sized),
    Case("heatshrink", {}, sized),
]
