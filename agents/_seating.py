"""Seating one agent against others, in each seat in turn on the same deals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from morpork.envs import BatchEnv
from morpork.envs._core.asking import Agent, ask
from morpork.envs._core.rules import Rules


class Outcomes(NamedTuple):
    """An entry for each game, as it went for the agent being measured."""

    deal: np.ndarray
    seat: np.ndarray
    score: np.ndarray  # its share of the win in a competitive game, and otherwise its return
    ending: np.ndarray
    personality: np.ndarray  # the one that it was dealt

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def play_games(
    agent: Agent,
    others: Sequence[Agent],
    rules: Rules,
    seed: int,
    games: range,
    personality: str | None = None,
) -> Outcomes:
    """With n players, game number g is deal g // n with the agent in seat g % n."""
    players = rules.num_players
    deal, seat = np.divmod(np.array(games), players)
    options: dict[str, Any] = rules.options()
    if personality is not None:
        castings = [
            [personality if other == own else None for other in range(players)] for own in seat[:players]
        ]
        options["personalities"] = castings
    # The agents are the slow part, and their threads would contend with the batch's.
    batch = BatchEnv(rules.name, len(games), threads=1, **options)
    step = batch.reset(seed, deals=deal)
    playing = np.arange(len(games))
    dealt = batch._states["personality"][playing, seat]
    returns, ending = np.zeros(len(games)), np.zeros(len(games), np.int64)
    while len(playing):
        places = (step.to_move[playing] - seat[playing]) % players
        # Which agent is asked: 0 for the one measured. Opponents move along a seat with each deal.
        asked = np.where(places == 0, 0, 1 + (places - 1 + deal[playing]) % max(len(others), 1))
        actions = np.zeros(len(playing), np.int64)
        for number, player in enumerate([agent, *others]):
            if (is_asked := asked == number).any():
                actions[is_asked] = ask(player, batch, step, playing[is_asked])
        step = batch.step(actions, playing)
        returns[playing] += step.rewards[playing, seat[playing]]
        ending[step.done] = step.ending[step.done]
        playing = playing[~step.done[playing]]
    # Rounded, because rewards are float32 and a third is not exact.
    score = ((returns * (players - 1) + 1) / players).round(6) if rules.competitive else returns
    return Outcomes(deal, seat, score, ending, dealt)
