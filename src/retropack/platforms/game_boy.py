"""The Game Boy and the Game Boy Color. The facts are from Pan Docs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from retropack.core.buffers import Bytes
from retropack.core.pointers import Mention, find_words
from retropack.platforms.platform import Platform, show_banked

BANK = 0x4000
LOGO, LOGO_START = 0x104, b"\xce\xed\x66\x66"
TITLE, HEADER_CHECK, CHECKSUM = 0x134, 0x14D, 0x14E
LOAD_ADDRESS = b"\x11\x21"  # ld de or hl, with a constant
LOAD_COUNT = 0x01  # ld bc, with a count, or with a bank in b and a count in c
LOAD_BYTE = b"\x06\x0e\x16\x1e\x26\x2e\x3e"  # ld b, c, d, e, h, l or a, with a constant
NEARBY = 10  # how far from the load of an address the load of its bank may be
NO_BANK, BANK_AFTER, BANK_BEFORE = range(3)  # the spellings of a pointer
COMMON = 256  # a word that stands in more places than this is no sign of a table whose banks are in disguise


class GameBoy(Platform):
    """An address is a bank and the place where that is paged in, such as $03:4A80.

    A pointer is two bytes. Its bank may be kept anywhere, so a stream is moved only within its own.
    """

    name = "gb"
    formats = ("lc-lz3", "hal", "lc-lz2")
    layouts = ("gb2",)
    screen = (160, 144)
    header = range(0x150)  # with the interrupt handlers before it
    title = range(TITLE, 0x143)
    bank = BANK
    largest = 8 << 20
    pointer_size = 2
    short_pointers = True

    def score(self, rom: memoryview) -> int:
        if len(rom) < self.header.stop or rom[LOGO : LOGO + 4] != LOGO_START:
            return 0
        return 10 if (sum(rom[TITLE : HEADER_CHECK + 1]) + 25) & 0xFF == 0 else 5

    def address(self, offset: int) -> int | None:
        return offset // BANK << 16 | _paged(offset) if 0 <= offset < self.largest else None

    def offset(self, address: int) -> int | None:
        """Without a bank, an address is in one of the first two, as it is at power-on."""
        bank, low = divmod(address, 0x10000)
        if not 0 <= bank < self.largest // BANK or not (BANK if bank else 0) <= low < 2 * BANK:
            return None
        return bank * BANK + low - BANK if bank else low

    def show(self, address: int) -> str:
        return show_banked(address)

    def mentions(self, rom: memoryview, targets: Collection[int]) -> Iterator[Mention]:
        """An address in a bank that can see its target, or beside the bank's number, or beside code that loads that.

        Some tables, such as Pokemon's, keep the bank less a constant. Each constant is a spelling of its own.
        """
        by_word = defaultdict(list)
        for target in targets:
            by_word[_paged(target)].append(target)
        words = {site: rom[site] | rom[site + 1] << 8 for site in find_words(rom, by_word) if site >= self.header.stop}
        counts = Counter(words.values())
        for site, word in words.items():
            before, after = rom[site - 1], rom[min(site + 2, len(rom) - 1)]
            for target in by_word[word]:
                bank = target // BANK
                own_bank = bank == site // BANK or len(rom) <= 2 * BANK
                # Code also loads $4000 as a size, and as the address of one of the cartridge's registers.
                if before in LOAD_ADDRESS and ((own_bank and word != BANK) or _loads(rom, site, bank)):
                    yield Mention(site, target, NO_BANK, loaded=True)
                elif own_bank or not bank:
                    yield Mention(site, target, NO_BANK)
                if bank == after:
                    yield Mention(site, target, BANK_AFTER)
                if bank == before or counts[word] <= COMMON:
                    yield Mention(site, target, BANK_BEFORE + (bank - before) % 256, disguised=bank != before)

    def pointer(self, old: bytes, target: int) -> bytes:
        return _paged(target).to_bytes(2, "little")

    def reach(self, offset: int) -> range:
        start = offset // BANK * BANK
        return range(start, start + BANK)

    def growth(self, rom: memoryview) -> range:
        """A pointer cannot be made to lead to a new bank."""
        return range(0)

    def mend(self, old: memoryview, rom: bytearray) -> Iterable[str]:
        """The console ignores this checksum, so it is rewritten only if it was right."""
        if old[CHECKSUM : CHECKSUM + 2] == _checksum(old):
            rom[CHECKSUM : CHECKSUM + 2] = _checksum(rom)
        return ()


def _paged(offset: int) -> int:
    return offset if offset < BANK else BANK + offset % BANK


def _loads(rom: memoryview, site: int, bank: int) -> bool:
    code = bytes(rom[site - NEARBY : site + NEARBY])
    in_pair = (LOAD_COUNT, bank & 0xFF) in zip(code, code[2:], strict=False)
    return in_pair or any(bytes([load, bank & 0xFF]) in code for load in LOAD_BYTE)


def _checksum(rom: Bytes) -> bytes:
    return (sum(rom) - sum(rom[CHECKSUM : CHECKSUM + 2]) & 0xFFFF).to_bytes(2, "big")


GAME_BOY = GameBoy()
