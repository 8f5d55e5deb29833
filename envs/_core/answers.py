"""What an agent may answer, and a decision as text for one that reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from morpork.common import InputError, Names, quoted, value_of, whole_number
from morpork.envs._core.arrays import as_array
from morpork.envs._core.game import Game, deciding_game
from morpork.envs._core.narrator import with_players
from morpork.envs._core.rules import View


def checked_ids(agent: Any, answer: Any, count: int) -> np.ndarray:
    """The answer for a batch. Whether they are legal is for the games to say."""
    actions = as_array(f"the answer of {type(agent).__name__}", answer)
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise InputError(
            f"{type(agent).__name__} must give one action id for each game, not {quoted(answer)}"
        )
    return actions


def answered_id(agent: Any, answer: Any, game: Game) -> int:
    """The answer of an `act`: an id, or as text a legal action's id, its name, or its line in `describe`."""
    if not isinstance(answer, str):
        return int(checked_ids(agent, [answer], 1).astype(np.int64)[0])
    ids = {
        spelling: action
        for action in game.legal_actions()
        for name in [game.action_name(action)]
        for spelling in (name, with_players(name), str(action), _move_line(game, action))
    }
    if (spellings := Names("action", ids)).knows(answer):
        return ids[spellings.spelled(answer)]
    raise InputError(f"{type(agent).__name__}: {game._illegal(answer)}")


def _move_line(game: Game, action: int) -> str:
    return f"{action}. {with_players(game.action_name(action))}"


def log_line(entry: Mapping[str, Any]) -> str:
    return f"  {entry['text']}" + (f" (There was no choice: {entry['why']}.)" if "why" in entry else "")


def describe(
    view: View, log: Sequence[Mapping[str, Any]] = (), *, lines: int = 40, rules: bool = False
) -> str:
    """A decision as text: the table as its seat knows it, the last `lines` of the log, and the legal moves.

    The view is that of the seat that must decide. Each move is numbered by its id, and `act` may answer with
    the number, the name or the whole line. `rules` puts the game's rules first, in brief.
    """
    game, lines = deciding_game(view), whole_number("lines", lines, 0, 1_000_000)
    is_log = isinstance(log, list | tuple) and all(isinstance(e, Mapping) and "text" in e for e in log)
    if not is_log:
        raise InputError(f"log must be a list of entries, as `Record.log` gives, not {quoted(log)}")
    recent = log[max(len(log) - lines, 0) :]
    parts = [
        game._rules.reminder if rules else "",
        with_players(game._rules.render_table(game._states, value_of(view, "seat"))),
        "\n".join(["Lately:", *map(log_line, recent)]) if recent else "",
        "\n".join(["Your moves:", *(f"  {_move_line(game, action)}" for action in game.legal_actions())]),
    ]
    return "\n\n".join(part.strip("\n") for part in parts if part)
