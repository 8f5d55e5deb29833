"""The tables of win rates: from the matches, and from self-play."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from morpork.agents.internal import Outcomes, concatenated
from morpork.envs.internal.board_game import ENDINGS
from morpork.evaluation._board.goals import by_personality
from morpork.evaluation._board.self_play import TRUNCATED, SelfPlay
from morpork.evaluation._board.tournament.matches import Results
from morpork.evaluation._board.tournament.ratings import Score, rate
from morpork.evaluation._intervals import bounds, share_interval
from morpork.evaluation._reporting.tables import Row, seat_name

OVERALL = "Overall"


def _share(shares: np.ndarray, deals: np.ndarray, name: str = "win_rate") -> Row:
    return {name: float(shares.mean()), **bounds(share_interval(shares, deals)), "games": len(shares)}


def _sides(results: Results) -> Iterator[tuple[int, str, str, Outcomes]]:
    """The players, the single seat, the table and the outcomes. A match of two counts for both sides."""
    for match, outcomes in results:
        yield match.players, match.agent.name, match.against.name, outcomes
        if match.players == 2 and not match.is_mirror:
            yield 2, match.against.name, match.agent.name, _from_other_seat(outcomes)


def _from_other_seat(outcomes: Outcomes) -> Outcomes:
    # A deal's two games are side by side, and personalities go with seats.
    dealt = outcomes.personality.reshape(-1, 2)[:, ::-1].ravel()
    return outcomes._replace(seat=1 - outcomes.seat, score=1 - outcomes.score, personality=dealt)


def ladder(results: Results, names: Sequence[str], anchor: str, players: int, seed: int) -> Iterator[Row]:
    scores = [
        Score(
            names.index(match.agent.name),
            names.index(match.against.name),
            np.bincount(games.deal, games.score),
        )
        for match, games in results
        if match.players == players and not match.is_mirror
    ]
    ratings = rate(scores, len(names), names.index(anchor), players, seed).tolist()
    for number, (rating, *interval) in enumerate(ratings):
        games = sum(players * len(score.wins) for score in scores if number in (score.agent, score.against))
        figures = {"rating": rating, **bounds(interval), "games": games}
        yield {"players": players, "agent": names[number], **figures}


def cross_table(results: Results) -> Iterator[Row]:
    for players, agent, against, games in _sides(results):
        yield {"players": players, "agent": agent, "against": against, **_share(games.score, games.deal)}


def against_the_field(results: Results) -> Iterator[Row]:
    fields: dict[tuple[int, str], list[Outcomes]] = {}
    for players, agent, against, games in _sides(results):
        if agent != against:
            fields.setdefault((players, agent), []).append(games)
    for (players, agent), parts in fields.items():
        games = concatenated(parts)
        seats = [(seat_name(seat), games.seat == seat) for seat in range(players)]
        groups: list[tuple[str, Any]] = [(OVERALL, slice(None)), *by_personality(games.personality), *seats]
        for name, chosen in groups:
            yield {
                "players": players,
                "agent": agent,
                "as": name,
                **_share(games.score[chosen], games.deal[chosen]),
            }


def _decided(tables: SelfPlay) -> SelfPlay:
    return SelfPlay(*(column[tables.ending != TRUNCATED] for column in tables))


def personalities(tables: SelfPlay) -> Iterator[Row]:
    tables = _decided(tables)
    for name, chosen in by_personality(tables.dealt):
        yield {"personality": name, **_share(tables.shares[chosen], chosen.nonzero()[0])}


def seats(tables: SelfPlay) -> Iterator[Row]:
    for seat, shares in enumerate(_decided(tables).shares.T):
        if len(shares):
            yield {"seat": seat, **_share(shares, np.arange(len(shares)))}


def endings(tables: SelfPlay) -> Iterator[Row]:
    for ending in np.unique(tables.ending).tolist():
        is_so = (tables.ending == ending).astype(float)
        yield {"ending": ENDINGS[ending], **_share(is_so, np.arange(len(is_so)), "share")}
