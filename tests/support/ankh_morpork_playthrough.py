"""Seeded random games. Run this file to write the golden playthrough anew, and read the difference."""

import random
import textwrap
from pathlib import Path

from morpork.envs import new_game

GOLDEN = Path(__file__).parents[1] / "envs" / "ankh_morpork" / "data" / "playthrough.txt"
_GOLDEN_PLAYERS, _GOLDEN_SEED = 3, 11


def random_steps(game, rng):
    """Yields each option just before it is applied. Only `random()` is the same in every Python."""
    while not game.is_terminal:
        options = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
        option = options[int(rng.random() * len(options))]
        yield option
        game.apply(option)


def playthrough():
    """A paragraph for each turn, with chance in brackets, and then the final table."""
    game = new_game("ankh_morpork", num_players=_GOLDEN_PLAYERS)
    turns = {}
    for option in random_steps(game, random.Random(_GOLDEN_SEED)):
        view, name = game.view(0), game.action_name(option)
        number = view["this_turn"]["number"]
        if game.is_chance:
            name = f"[{name}]"
        elif game.to_move != view["turn"]:
            name = f"player_{game.to_move}: {name}"
        money = " ".join(f"${player['money']}" for player in view["players"])
        turns.setdefault(number, (f"Turn {number}, player_{view['turn']} ({money})", []))[1].append(name)
    paragraphs = [
        textwrap.fill(f"{heading}: {'; '.join(names)}", 110, subsequent_indent="    ")
        for heading, names in turns.values()
    ]
    return "\n".join([*paragraphs, "", game.render(), ""])


if __name__ == "__main__":
    GOLDEN.write_text(playthrough(), "utf-8")
