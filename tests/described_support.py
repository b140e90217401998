"""A second, plain reading of the rules for descriptions, which shares no code with the package.

It has a decoder, a greedy packer such as games used, an exhaustive search for the least size, and a maker of random
descriptions in the family that `identify` covers. The benchmark and the fuzzer use it too.
"""

import copy
import re
import tomllib
from itertools import product


class Damaged(Exception):
    pass


def pattern(token):
    """(source, character) for each bit, and those of the group that is read once for each literal."""
    bits, source = [], "flags"
    text = token["bits"].replace(" ", "")
    for character in text.rstrip("*"):
        if character in "[]{}":
            source = {"[": "square", "{": "curly"}.get(character, "flags")
        else:
            bits.append((source, character))
    each = text.count("v") if text.endswith("*") else 0
    return bits[: len(bits) - each], bits[len(bits) - each :]


def formula(rule, field):
    if not isinstance(rule, str):
        return rule[field] if isinstance(rule, list) else rule
    terms = re.findall(r"([+-]?)(\w+)", rule.replace(" ", ""))
    return sum((field if term in ("l", "d") else int(term, 0)) * (-1 if sign == "-" else 1) for sign, term in terms)


class Plain:
    def __init__(self, text):
        self.table = table = tomllib.loads(text)
        flags = table.get("flags", {})
        self.width = flags.get("bytes", 1)
        self.endian = flags.get("endian", "little")
        self.low = flags.get("first") == "low"
        self.early = flags.get("refill") == "early"
        self.unit = table.get("unit", 1)
        self.tokens = [{**token, "pattern": pattern(token)} for token in table["tokens"]]
        self.end = next((token for token in self.tokens if token.get("end")), None)
        self.header = []  # (name, bytes, order, bias), where a fixed byte has its value for a name
        for item in table.get("header", "").split():
            if match := re.fullmatch(r"(\w+):([lb])e(\d)(.*)", item):
                self.header.append(
                    (match[1], int(match[3]), "little" if match[2] == "l" else "big", int(match[4] or 0))
                )
            else:
                self.header += [
                    (None if pair == "??" else int(pair, 16), 1, "big", 0) for pair in re.findall("..", item)
                ]

    def decode(self, src, offset=0, size=None):
        values, at = {}, offset
        for name, width, order, bias in self.header:
            values[name] = int.from_bytes(src[at : at + width], order) + bias
            if at + width > len(src) or (isinstance(name, int) and values[name] != name):
                raise Damaged("header")
            at += width
        size = values.get("size", size)
        state = _State(self, src[: offset + values["packed"]] if "packed" in values else src, offset, at, values)
        out = bytearray()
        while self.end or (len(out) < size if size is not None else state.at["shared"] < len(state.src)):
            token, fields, state = self.next_token(state)
            if token.get("end"):
                break
            length = formula(token.get("length", 1), fields["l"])
            if "distance" in token or "position" in token:
                self.copy(out, self.distance(token, fields["d"], len(out) // self.unit), length)
            elif token["pattern"][1]:
                for _ in range(length):
                    out += state.read(token["pattern"][1])["v"].to_bytes(self.unit, "big")
            else:
                out += token.get("value", fields["v"]).to_bytes(self.unit, "big") * length
        if self.end and size not in (None, len(out)):
            raise Damaged("size")
        return bytes(out[:size])

    def next_token(self, state):
        for token in self.tokens:
            trial = state.copy()
            try:
                return token, trial.read(token["pattern"][0]), trial
            except Damaged:
                continue
        raise Damaged("no token")

    def distance(self, token, field, written):
        if "distance" in token:
            return formula(token["distance"], field)
        return (written - formula(token["position"], field) - 1) % 2 ** token["bits"].lower().count("d") + 1

    def copy(self, out, distance, length):
        before = distance - len(out) // self.unit
        room = self.table.get("fill_size", 1 << 30) if "fill" in self.table else 0
        if length < 0 or (length and (distance < 1 or before > room)):
            raise Damaged("copy")
        for _ in range(length * self.unit):
            outside = len(out) < distance * self.unit or (before > 0 and self.table.get("fill_whole"))
            out.append(self.table["fill"] if outside else out[-distance * self.unit])

    def bits(self, token, **fields):
        """(source, bit) for a token with these fields, or None if an earlier token would take them."""
        head = token["pattern"][0]
        values = [int(character == "1") for _, character in head]
        for name, value in fields.items():
            for k, at in enumerate(reversed(_places(head, name))):
                values[at] = value >> k & 1
        for earlier in self.tokens[: self.tokens.index(token)]:
            if all(c not in "01" or int(c) == bit for (_, c), bit in zip(earlier["pattern"][0], values, strict=False)):
                return None
        return [(source, bit) for (source, _), bit in zip(head, values, strict=True)]

    def stream(self, spelled, size):
        """Lay tokens out behind the header. No source may be placed."""
        body, flags, places = bytearray(), [], []

        def open_word():
            places.append(len(body))
            body.extend(bytes(self.width))

        if self.early:
            open_word()
        byte = []
        for source, bit in [pair for bits in [*spelled, self.bits(self.end) if self.end else []] for pair in bits]:
            if source != "flags":
                byte.append(bit)
                if len(byte) == 8:
                    body.append(int("".join(map(str, byte)), 2))
                    byte = []
                continue
            if len(flags) == 8 * self.width * len(places):
                open_word()
            flags.append(bit)
            if self.early and len(flags) == 8 * self.width * len(places):
                open_word()
        for k, at in enumerate(places):
            word = "".join(map(str, flags[8 * self.width * k :][: 8 * self.width])).ljust(8 * self.width, "0")
            body[at : at + self.width] = int(word[:: -1 if self.low else 1], 2).to_bytes(self.width, self.endian)
        values = {"size": size, "packed": len(body) + sum(width for _, width, _, _ in self.header), None: 0}
        head = [(values.get(name, name) - bias).to_bytes(width, order) for name, width, order, bias in self.header]
        return b"".join(head) + bytes(body)

    def greedy(self, raw, use_fill=True, thrifty=True):
        """The longest copy at each place, the nearest of them, or else a literal. Units are bytes.

        Unless it is thrifty, it may write a long token where a short one would do.
        """
        copies = [token for token in self.tokens if "distance" in token or "position" in token]
        copies.sort(key=lambda token: thrifty * len(token["pattern"][0]))
        literal = next(token for token in self.tokens if "v" in token["bits"])
        tables = [
            (
                token,
                _inverse(token, "length", "l"),
                _inverse(token, "distance" if "distance" in token else "position", "d"),
            )
            for token in copies
        ]
        tables = [
            (token, lengths, max(lengths), operands, len(operands) if "position" in token else max(operands))
            for token, lengths, operands in tables
        ]
        room = min(self.table.get("fill_size", 1 << 16), 1 << 16) if use_fill and "fill" in self.table else 0
        data = bytes([self.table.get("fill", 0)]) * room + raw
        spelled, pos = [], room
        while pos < len(data):
            best = 1, self.bits(literal, v=data[pos])
            for token, lengths, longest, operands, farthest in tables:
                length, source = best[0], pos
                while length < min(longest, len(data) - pos):
                    length += 1
                    source = data.rfind(
                        data[pos : pos + length], max(0, pos - farthest), min(source + length, pos + length - 1)
                    )
                    if source < 0:
                        break
                    operand = (source - room) % farthest if "position" in token else pos - source
                    if length in lengths and operand in operands and length > best[0]:
                        found = token, lengths[length], operands[operand]
                        best = (length, found) if _free(self, *found) else best
            if isinstance(best[1], tuple):
                best = best[0], self.bits(best[1][0], l=best[1][1], d=best[1][2])
            spelled.append(best[1])
            pos += best[0]
        return self.stream(spelled, len(raw))

    def least(self, raw):
        """The least size, by trying every value of every token at every place. For small fields and inputs."""
        ways = [{} for _ in range(len(raw) + 1)]  # by the count of flag bits, the fewest whole bytes
        ways[0][0] = 0
        spellings = [
            (token, field, operand)
            for token in self.tokens
            if not token.get("end")
            for field, operand in product(*(range(2 ** token["bits"].lower().count(name)) for name in "ld"))
        ]
        for pos in range(0, len(raw), self.unit):
            for token, field, operand in spellings if ways[pos] else ():
                length = formula(token.get("length", 1), field)
                stop = pos + length * self.unit
                value = int.from_bytes(raw[pos : pos + self.unit], "big")
                head, each = token["pattern"]
                out = bytearray(raw[:pos])
                if not pos < stop <= len(raw):
                    continue
                if "distance" in token or "position" in token:
                    try:
                        self.copy(out, self.distance(token, operand, pos // self.unit), length)
                    except Damaged:
                        continue
                else:
                    out += raw[pos:stop] if each else token.get("value", value).to_bytes(self.unit, "big") * length
                if out == raw[:stop] and self.bits(token, l=field, d=operand, v=value):
                    flags = [source for source, _ in head + each * length].count("flags")
                    for count, whole in ways[pos].items():
                        more = whole + (len(head) + len(each) * length - flags) // 8
                        ways[stop][count + flags] = min(more, ways[stop].get(count + flags, more))
        return min(
            len(self.stream([[("flags", 0)] * count + [("square", 0)] * 8 * whole], len(raw)))
            for count, whole in ways[-1].items()
        )


def _free(plain, token, field, operand):
    """A quick test for the greedy packer: only an extreme field of length, or the end mark, is ever claimed."""
    return (1 < field < 2 ** token["bits"].count("l") - 1 and not plain.end) or plain.bits(
        token, l=field, d=operand
    ) is not None


def _places(head, name):
    return [at for letter in (name.upper(), name) for at, (_, character) in enumerate(head) if character == letter]


def _inverse(token, key, name):
    count = 2 ** token["bits"].lower().count(name)
    first, second = (formula(token.get(key, 1), field) for field in (0, count > 1))
    values = token[key] if isinstance(token.get(key), list) else [first + (second - first) * k for k in range(count)]
    return {value % count if key == "position" else value: field for field, value in enumerate(values)}


class _State:
    def __init__(self, plain, src, offset, at, values):
        self.plain, self.src, self.flags = plain, src, ""
        self.at = {name[:-3]: offset + value for name, value in values.items() if str(name).endswith("_at")}
        self.at["shared"] = at
        if plain.early:
            self.fetch()

    def copy(self):
        twin = copy.copy(self)
        twin.at = dict(self.at)
        return twin

    def take(self, source, count):
        source = source if source in self.at else "shared"
        self.at[source] += count
        if self.at[source] > len(self.src):
            raise Damaged("truncated")
        return self.src[self.at[source] - count : self.at[source]]

    def fetch(self):
        word = int.from_bytes(self.take("flags", self.plain.width), self.plain.endian)
        self.flags = f"{word:0{8 * self.plain.width}b}"[:: -1 if self.plain.low else 1]

    def read(self, bits):
        got, byte = "", ""
        for source, character in bits:
            if source == "flags":
                if not self.flags:
                    self.fetch()
                got, self.flags = got + self.flags[0], self.flags[1:]
                if self.plain.early and not self.flags:
                    self.fetch()
            else:
                byte = byte or f"{self.take(source, 1)[0]:08b}"
                got, byte = got + byte[0], byte[1:]
            if character in "01" and got[-1] != character:
                raise Damaged("differs")
        return {name: int("0" + "".join(got[at] for at in _places(bits, name)), 2) for name in "ldv"}
