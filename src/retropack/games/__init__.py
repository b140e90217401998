"""The games that retropack knows, and their registries. A new game is one more line in one of them."""

from collections.abc import Callable
from pathlib import Path

from retropack.core.registry import Registry
from retropack.games.game import Game
from retropack.platforms.image import Image
from retropack.records.source import Source

GAMES: Registry[type[Game]] = Registry(
    __name__,
    {
        "dkc3": "dkc3.game:Dkc3",
        "micro-machines": "micro_machines.master_system:MicroMachines",
        "super-mario-world": "super_mario_world:SuperMarioWorld",
    },
)
# Games that are a folder of files. The name is the manifest's `kind`.
FOLDER_GAMES: Registry[Callable[[Path], Source]] = Registry(
    __name__, {"micro-machines": "micro_machines.dos:DosSource"}
)


def game_of(image: Image) -> Game:
    """The game that an image holds, or else one of which nothing is known."""
    return next((game for game in GAMES.values() if game.recognises(image)), Game)(image)
