"""The agent beside the champion on the same deals, as tidy tables."""

from collections.abc import Iterator, Sequence

import numpy as np

from morpork.agents.internal import concatenated
from morpork.envs.internal.board_game import MEASURES, VIMES, Ending
from morpork.evaluation._blocks import Match
from morpork.evaluation._board.goals import ALL_GOALS, GOAL_NAMES, GOALS
from morpork.evaluation._board.suite.watching import Watched
from morpork.evaluation._differences import compared
from morpork.evaluation._intervals import Sample
from morpork.evaluation._reporting.tables import Row

SIDES = ("agent", "champion")
HABITS = {  # by measure
    "occupied": "areas occupied",
    "controlled": "areas controlled",
    "worth": "net worth",
    "trouble": "trouble markers",
    "deck": "cards in the deck",
    "minions": "its minions",
    "buildings": "its buildings",
    "rival_minions": "rivals' minions",
}
_VIMES_WINS = f"{GOAL_NAMES[VIMES]}, as the deck ran out"
_OTHER_ENDINGS = {
    Ending.DECK: "On points, as the deck ran out",
    Ending.RIOTS: "On points, after riots",
    Ending.TRUNCATED: "Nobody: the game stalled",
}
_BY_GOAL = {number: f"{name}, by the goal" for number, name in enumerate(GOAL_NAMES) if number != VIMES}
WINNERS = [*dict.fromkeys(_BY_GOAL.values()), _VIMES_WINS, *_OTHER_ENDINGS.values()]


def side_by_side(agent: Sample, champion: Sample, rows: int = 1) -> Row:
    """Each one's figure, and the agent's less the champion's. `rows` share the risk of a false verdict."""
    a, b = ([each] if len(each.values) else [] for each in (champion, agent))
    found = compared(a, b, games=1, rows=rows)  # `games` only scales a forecast that is left out
    figures = {
        f"{side}{end}": found[f"{letter}{end}"]
        for side, letter in zip(SIDES, "ba", strict=True)
        for end in ("", "_ci95_low", "_ci95_high")
    }
    return figures | {key: found[key] for key in ("difference", "ci95_low", "ci95_high", "within_noise")}


def _holds(goal: str, dealt: np.ndarray) -> np.ndarray:
    return (np.array(GOAL_NAMES)[dealt] == goal) | (goal == ALL_GOALS)


def _of_games(goal: str, sides: Sequence[Watched], values: Sequence[np.ndarray], rows: int) -> Row:
    """Both sides were dealt the same personalities."""
    chosen, deals = _holds(goal, sides[0].outcomes.personality), sides[0].outcomes.deal
    agent, champion = (Sample(each[chosen].astype(float), deals[chosen]) for each in values)
    return {"games": int(chosen.sum()), **side_by_side(agent, champion, rows)}


def _matches(matches: Sequence[Match], by_match: Sequence[Sequence[Watched]]) -> Iterator[Row]:
    for match, *sides in zip(matches, *by_match, strict=True):
        figures = _of_games(ALL_GOALS, sides, [side.outcomes.score for side in sides], len(matches))
        yield {"against": match.agents[1], "players": match.rules.num_players, **figures}


def _personalities(goals: Sequence[str], sides: Sequence[Watched]) -> Iterator[Row]:
    for goal in goals:
        yield {"goal": goal, **_of_games(goal, sides, [side.outcomes.score for side in sides], len(goals))}


def _progress(goals: Sequence[str], sides: Sequence[Watched]) -> Iterator[Row]:
    for goal in goals:
        turns = [side.turns[_holds(goal, side.turns["personality"])] for side in sides]
        for number in np.union1d(*(each["number"] for each in turns)).tolist():
            reached = [each[each["number"] == number] for each in turns]
            counts = {f"{side}_games": len(each) for side, each in zip(SIDES, reached, strict=True)}
            agent, champion = (Sample(each["progress"], each["deal"], is_share=False) for each in reached)
            yield {"goal": goal, "turn": number, **counts, **side_by_side(agent, champion)}


def _habits(goals: Sequence[str], sides: Sequence[Watched]) -> Iterator[Row]:
    for goal in goals:
        turns = [side.turns[_holds(goal, side.turns["personality"])] for side in sides]
        counts = {f"{side}_turns": len(each) for side, each in zip(SIDES, turns, strict=True)}
        for measure, words in HABITS.items():
            agent, champion = (
                Sample(each["changes"][:, MEASURES.index(measure)], each["deal"], is_share=False)
                for each in turns
            )
            yield {"goal": goal, "change_in": words, **counts, **side_by_side(agent, champion, len(HABITS))}


def _winner_names(side: Watched) -> np.ndarray:
    def name(winner: int, ending: int) -> str:
        if ending == Ending.PERSONALITY:
            return _BY_GOAL[winner]
        return _VIMES_WINS if (winner, ending) == (VIMES, Ending.DECK) else _OTHER_ENDINGS[Ending(ending)]

    return np.array([*map(name, side.games["winner"].tolist(), side.outcomes.ending.tolist())])


def _winners(goals: Sequence[str], sides: Sequence[Watched]) -> Iterator[Row]:
    names = [_winner_names(side) for side in sides]
    for goal in goals:
        for winner in WINNERS:
            lost = [
                (1 - side.outcomes.score) * (each == winner) for side, each in zip(sides, names, strict=True)
            ]
            if any(each.any() for each in lost):
                yield {"goal": goal, "winner": winner, **_of_games(goal, sides, lost, len(WINNERS))}


def _stops(goals: Sequence[str], sides: Sequence[Watched]) -> Iterator[Row]:
    for goal in goals:
        for event in ("met", "stopped") * (goal != GOAL_NAMES[VIMES]):  # whose goal ends the game at once
            values = [side.games[event] for side in sides]
            yield {"goal": goal, "event": event, **_of_games(goal, sides, values, len(goals))}


def tables_of(matches: Sequence[Match], by_match: Sequence[Sequence[Watched]]) -> dict[str, list[Row]]:
    """`by_match` has the games of each match, for each of the SIDES."""
    sides = [concatenated(each) for each in by_match]
    goals = [goal for goal in (ALL_GOALS, *GOALS) if _holds(goal, sides[0].outcomes.personality).any()]
    return {
        "matches": list(_matches(matches, by_match)),
        "personalities": list(_personalities(goals[1:], sides)),
        "progress": list(_progress(goals[1:], sides)),
        "turns": list(_habits(goals[1:], sides)),
        "winners": list(_winners(goals, sides)),
        "stops": list(_stops(goals, sides)),
    }
