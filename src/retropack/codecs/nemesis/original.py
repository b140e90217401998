"""The codes that Sega's Nemesis encoder gives, as Clownacy recovered it."""

from collections.abc import Sequence


def sega_codes(counts: Sequence[int]) -> dict[int, str]:
    """Fano's codes, as strings of bits. A symbol is 8 * colour + run - 1, and `counts` has an entry for each."""
    symbols = [symbol for symbol, count in enumerate(counts) if count >= 3]
    symbols.sort(key=lambda symbol: (-counts[symbol], symbol & 7, symbol))
    codes = _split([counts[symbol] for symbol in symbols], "")
    for place in range(len(codes)):
        widths = [len(code) or 9 for code in codes[place:]]
        shortest = place + widths.index(min(widths))
        codes[place], codes[shortest] = codes[shortest], codes[place]
    return {symbol: code for symbol, code in zip(symbols, codes, strict=True) if code}


def _split(counts: list[int], prefix: str) -> list[str]:
    """A code for each count, or an empty string where none is left."""
    if len(counts) == 1:
        return [prefix if "0" in prefix else prefix + "0"]
    if not counts or len(prefix) == 8:
        return [""] * len(counts)
    half = sum(counts) // 2
    cut = before = 0
    while before + counts[cut] <= half:
        before += counts[cut]
        cut += 1
    if half - before >= before + counts[cut] - half:
        cut += 1
    if prefix == "11111":  # one more 1 would be the escape
        prefix += "0"
    return _split(counts[:cut], prefix + "0") + _split(counts[cut:], prefix + "1")
