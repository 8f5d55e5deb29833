"""Playing a match of the board game for the figures that a comparison or a balancing needs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from morpork.agents.internal import Outcomes, Sitting
from morpork.common import Workers
from morpork.envs.internal import states_of, win_share
from morpork.evaluation._blocks import Match, play_blocks
from morpork.evaluation._board.goals import by_personality
from morpork.evaluation._board.self_play import TRUNCATED
from morpork.evaluation._figures import OVERALL, Figures, of_endings
from morpork.evaluation._intervals import Sample
from morpork.evaluation._reporting.tables import seat_name


class _Facts(NamedTuple):
    """What a match's outcomes leave out. The last two have a column for each seat."""

    turns: np.ndarray
    dealt: np.ndarray
    returns: np.ndarray


def _watched(match: Match, block: range) -> tuple[Outcomes, _Facts]:
    games, players = len(block), match.rules.num_players
    facts = _Facts(np.zeros(games), np.zeros((games, players), int), np.zeros((games, players)))

    def note(sitting: Sitting, actions: np.ndarray) -> None:
        slots, after = sitting.playing, states_of(sitting.preview(actions))
        facts.turns[slots], facts.returns[slots] = after["turns_begun"], after["returns"][:, :players]
        facts.dealt[slots] = sitting.dealt_personalities[slots]

    return match.play(block, note), facts


def play(
    match: Match, blocks: Sequence[range], workers: Workers, advance: Callable[[int], None] = lambda _: None
) -> Figures:
    games, facts = play_blocks(partial(_watched, match), blocks, workers, advance)
    score, deal, seat, dealt = games.score, games.deal, games.seat, games.personality
    players, has_ended = match.rules.num_players, games.ending != TRUNCATED
    if match.every_seat:
        score, dealt = win_share(facts.returns, players).round(6).ravel(), facts.dealt.ravel()
        deal, seat = np.repeat(deal, players), np.tile(np.arange(players), len(deal))
        has_ended = np.repeat(has_ended, players)
    overall = np.full(len(deal), 1 / players) if match.every_seat else score
    figures: Figures = {(OVERALL, "Win rate"): Sample(overall, deal)}
    score, deal, seat, dealt = (column[has_ended] for column in (score, deal, seat, dealt))
    for name, chosen in by_personality(dealt):
        figures["personalities", name] = Sample(score[chosen], deal[chosen])
    for number in np.unique(seat).tolist():
        figures["seats", seat_name(number)] = Sample(score[seat == number], deal[seat == number])
    figures["length", "Turns"] = Sample(facts.turns, games.deal, is_share=False)
    return figures | of_endings(games, match.rules)
