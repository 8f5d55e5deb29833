"""Playing one side of a comparison, and the figures that its games give."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from morpork.agents.internal import Outcomes, Sitting
from morpork.agents.internal.narrative import outcomes_in
from morpork.common import Workers
from morpork.envs.internal import OVER, Rules, states_of, win_share
from morpork.envs.internal.narrative import Adventure, NarrativeRules, events, layout
from morpork.evaluation._blocks import Match, play_blocks
from morpork.evaluation._intervals import Sample
from morpork.evaluation._reporting.tables import seat_name
from morpork.evaluation._self_play import TRUNCATED, by_personality
from morpork.evaluation._study.mirrors import Mirrors, for_each_objective
from morpork.evaluation._study.plays import USES, among

OVERALL = "overall"
CUT_OFF = "out of scenes"
Figures = dict[tuple[str, str], Sample]  # by table and row
Facts = dict[str, np.ndarray]  # each has a row for each game


class _Watcher:
    """Notes what a match's outcomes leave out."""

    def __init__(self, match: Match, block: range) -> None:
        self.rules, self.games = match.rules, len(block)
        self.facts: Facts = {}

    def before_step(self, sitting: Sitting, actions: np.ndarray) -> None:
        raise NotImplementedError

    def fact(self, name: str, *shape: int) -> np.ndarray:
        if name not in self.facts:
            self.facts[name] = np.zeros((self.games, *shape))
        return self.facts[name]


class _BoardWatcher(_Watcher):
    def before_step(self, sitting: Sitting, actions: np.ndarray) -> None:
        players, slots, after = self.rules.num_players, sitting.playing, states_of(sitting.preview(actions))
        self.fact("turns")[slots] = after["turns_begun"]
        self.fact("dealt", players)[slots] = sitting.dealt_personalities[slots]
        self.fact("returns", players)[slots] = after["returns"][:, :players]


def _is_cut_off(adventure: Adventure, ends: np.ndarray) -> np.ndarray:
    """Whether each of these finished games ran out of scenes while its written story had more to tell."""
    story, rows = ends["events"], np.arange(len(ends))
    places = np.arange(story.shape[1]) * (np.arange(story.shape[1]) < ends["num_events"][:, None])
    settles, is_won = (each.reshape(places.shape) for each in outcomes_in(story.reshape(-1, story.shape[2])))
    scene = story[rows, (places * (story[:, :, 0] == events.SCENE)).argmax(axis=1), 2]
    is_lost = ~is_won[rows, (places * settles).argmax(axis=1)]
    return (ends["ending"] == layout.COMPLETED) & (
        np.array(adventure.branches)[scene, 1 * is_lost] != layout.END
    )


class _StoryWatcher(_Watcher):
    rules: NarrativeRules

    def __init__(self, match: Match, block: range) -> None:
        super().__init__(match, block)
        seats, payers = self.rules.num_players, for_each_objective(self.rules.adventure)
        self._mirrors = Mirrors(payers, seats, match.seed, np.array(match.numbers(block)) // seats)
        self.facts |= self._mirrors.returns

    def before_step(self, sitting: Sitting, actions: np.ndarray) -> None:
        slots, after = sitting.playing, states_of(sitting.preview(actions))
        adventure, party = self.rules.adventure, after["party"][:, : self.rules.num_players]
        self._mirrors.follow(sitting, actions)
        self.fact("scenes")[slots] = after["plot"]["scenes_played"]
        self.fact("died", self.rules.num_players)[slots] += party["status"] != layout.LIVING
        self.fact("unspent")[slots] = party["narrativium"].mean(axis=1)
        for use, block in USES.items():
            self.fact(use)[slots] += adventure.costs[actions] * among(actions, block)
        ended, cut_off = np.flatnonzero(after["to_move"] == OVER), self.fact(CUT_OFF)
        if adventure.branches and len(ended):
            cut_off[slots[ended]] = _is_cut_off(adventure, after.take(ended))


def _board_figures(rules: Rules, games: Outcomes, facts: Facts, every_seat: bool) -> Iterator[Any]:
    score, deal, seat, dealt = games.score, games.deal, games.seat, games.personality
    if every_seat:
        players = rules.num_players
        score, dealt = (
            win_share(facts["returns"], players).round(6).ravel(),
            facts["dealt"].astype(int).ravel(),
        )
        deal, seat = np.repeat(deal, players), np.tile(np.arange(players), len(deal))
    yield (
        OVERALL,
        "Win rate",
        Sample(np.full(len(deal), 1 / rules.num_players) if every_seat else score, deal),
    )
    has_ended = np.repeat(games.ending != TRUNCATED, rules.num_players if every_seat else 1)
    score, deal, seat, dealt = (column[has_ended] for column in (score, deal, seat, dealt))
    for name, chosen in by_personality(dealt):
        yield "personalities", name, Sample(score[chosen], deal[chosen])
    for number in np.unique(seat).tolist():
        yield "seats", seat_name(number), Sample(score[seat == number], deal[seat == number])
    yield "length", "Turns", Sample(facts["turns"], games.deal, is_share=False)


def _story_figures(rules: Rules, games: Outcomes, facts: Facts, every_seat: bool) -> Iterator[Any]:
    deal, died = games.deal, facts["died"] > 0
    yield OVERALL, "Mean score", Sample(games.score, deal, is_share=False)
    if "finale" in facts:
        yield (
            "score",
            "Score, as the scenario counts it",
            Sample(facts["score"].mean(axis=1), deal, is_share=False),
        )
        yield "objectives", "The finale is won", Sample(facts["finale"].mean(axis=1), deal)
        yield "objectives", "A character is alive at the end", Sample(facts["survival"].mean(axis=1), deal)
    yield "deaths", "A character's risk of death", Sample(died.mean(axis=1), deal)
    if rules.num_players > 1:
        yield "deaths", "Somebody dies", Sample(died.max(axis=1).astype(float), deal)
    for use in USES:
        yield "narrativium", f"Points spent on {use}", Sample(facts[use], deal, is_share=False)
    yield "narrativium", "Points that a character has left", Sample(facts["unspent"], deal, is_share=False)
    yield "length", "Scenes", Sample(facts["scenes"], deal, is_share=False)


def _watched(match: Match, block: range) -> tuple[Outcomes, Facts]:
    watcher = (_BoardWatcher if match.rules.competitive else _StoryWatcher)(match, block)
    return match.play(block, watcher.before_step), watcher.facts


def play(
    match: Match,
    blocks: Sequence[range],
    workers: Workers,
    advance: Callable[[int], None] = lambda games: None,
) -> Figures:
    rules = match.rules
    outcomes, facts = play_blocks(partial(_watched, match), blocks, workers, advance)
    rows = (_board_figures if rules.competitive else _story_figures)(rules, outcomes, facts, match.every_seat)
    figures = {(table, name): sample for table, name, sample in rows}
    cut_off = facts.get(CUT_OFF, np.zeros(len(outcomes.deal)))
    for number, name in enumerate(rules.endings):
        figures["endings", name] = Sample((outcomes.ending == number) * (1 - cut_off), outcomes.deal)
    return figures | {("endings", CUT_OFF): Sample(cut_off, outcomes.deal)}
