"""The machines that an animation can be made for: all that differs between them."""

from typing import NamedTuple


class Machine(NamedTuple):
    name: int | str
    title: str
    frame_time: int  # T-states from one interrupt to the next
    sure_share: float  # of those, what is left at the least once the display has taken its memory cycles
    player: str | None = "tape"  # its loader and main loop in players/, if it has tapes
    banks: tuple[int, ...] = ()  # what port 0x7FFD puts at 0xC000 besides banks 0 and 7, the uncontended first
    pages: tuple[int, ...] = ()  # free pages that another port switches in
    snapshots: bool = False  # a .sna file can hold its memory
    mode_4: bool = False  # it shows the SAM Coupé's sixteen colours, and no Spectrum screens


BANKS_128 = (4, 6, 1, 3)
MACHINES = {
    machine.name: machine
    for machine in (
        Machine(48, "48K", 69888, 0.75, snapshots=True),
        Machine(128, "128K", 70908, 0.75, banks=BANKS_128, snapshots=True),
        Machine("pentagon512", "Pentagon 512", 71680, 1, "pentagon512", (*BANKS_128, *range(8, 32))),
        # Pages 0 and 1 hold the interface's BASIC and its DOS.
        Machine("mb02", "MB-02+", 70908, 0.75, "mb02", BANKS_128, tuple(range(2, 32))),
        # BASIC has pages 0 to 3, DOS page 29 and the screen 30 and 31. A frame has room for 23,808 memory accesses,
        # and our players make one in about three T-states.
        Machine("sam", "SAM Coupé", 119808, 0.6, None, pages=tuple(range(4, 29)), mode_4=True),
    )
}
SMALLEST, SMALLEST_BANKED = MACHINES[48], MACHINES[128]

ROM = 16  # the bit of port 0x7FFD that keeps 48K BASIC in
MB_BASIC, MB_WRITABLE = (
    64,
    32,
)  # for the MB-02+'s port 23: page 0 of its memory, and the bit that lets a page be written


def bank_bits(bank: int) -> int:
    """A bank's number as port 0x7FFD takes it. The Pentagon has the two high bits in bits 6 and 7."""
    return bank & 7 | (bank & 24) << 3


def bank_of(port: int) -> int:
    return port & 7 | port >> 3 & 24
