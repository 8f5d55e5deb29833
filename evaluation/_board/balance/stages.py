"""The three stages of balancing: searching, judging the finalists, and checking the winner."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from morpork import agents
from morpork.common import InputError, Workers
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._blocks import Match
from morpork.evaluation._board.balance.journal import Journal
from morpork.evaluation._board.balance.search import search
from morpork.evaluation._board.balance.space import Candidate, Space
from morpork.evaluation._board.figures import play
from morpork.evaluation._board.goals import GOAL_NAMES
from morpork.evaluation._board.tuning import train_for
from morpork.evaluation._figures import Figures
from morpork.evaluation._intervals import Sample, bounds, share_interval
from morpork.evaluation._reporting.tables import Row
from morpork.training.internal import holds_run

BEFORE, AFTER, TUNED = "before", "after", "the tuned player"
# Each stage has deals of its own, so that none is judged on those that it was chosen by.
_FIRST_DEALS = {"search": 0, "final": 10**7, "check": 2 * 10**7}
_AIM = 0.5  # of the tolerance: the search leaves room for noise, and for what tuned players will find
_COST_OF_SIZE = 0.002  # one more changed number weighs as much as a fifth of a point beyond the aim
MOST_TRUNCATED = 0.01  # of the games of a ruleset that is called balanced
# Games for each seat. A search from before version 3 of the journal seeded its agents by those.
_OLD_BLOCK = 256


class Request(NamedTuple):
    agent: str
    styles: list[str]
    tolerance: float
    trials: int
    games: int
    finalists: int
    decisions: int  # 0: nobody is tuned
    check_games: int
    seed: int


def _rate(goal: str, sample: Sample) -> Row:
    interval = bounds(share_interval(sample.values, sample.deals))
    return {"goal": goal, "win_rate": float(sample.values.mean()), **interval, "seats": len(sample.values)}


def _truncated(rates: list[Row]) -> float:
    return rates[0]["truncated"] or 0.0


@dataclass(frozen=True)
class Stages:
    space: Space
    request: Request
    journal: Journal
    workers: Workers

    def _what(self, stage: str, name: str, candidate: Candidate) -> str:
        return f"{stage} by {name}: {self.space.described(candidate)}"

    def _play(self, stage: str, player: Any, candidate: Candidate) -> Figures:
        seed, is_new = self.request.seed, self.journal.has_own_deals
        match = Match(
            [player] * 2,
            self.space.table(candidate),
            dealing_seed(seed) if is_new else seed,
            self.request.games if stage == "search" else self.request.check_games,
            every_seat=True,
            first_deal=_FIRST_DEALS[stage],
        )
        games, size = range(match.games), _OLD_BLOCK * self.space.players
        blocks = match.blocks() if is_new else [games[start : start + size] for start in games[::size]]
        return play(match, blocks, self.workers)

    def _rates(self, stage: str, name: str, player: Callable[[], Any], candidate: Candidate) -> list[Row]:
        """Each goal's win rate when the player takes every seat. `player` is called only if it must play."""

        def measure() -> list[Row]:
            figures = self._play(stage, player(), candidate)
            truncated = float(figures["endings", "truncated"].values.mean())
            by_goal = {goal: figures.get(("personalities", goal)) for goal in GOAL_NAMES}
            rows = [_rate(goal, sample) for goal, sample in by_goal.items() if sample]
            unknown = {"goal": "Any goal", "win_rate": 0.0, "ci95_low": 0.0, "ci95_high": 1.0, "seats": 0}
            return [row | {"truncated": truncated} for row in rows or [unknown]]

        return self.journal.measured(self._what(stage, name, candidate), measure)

    def gap(self, rates: list[Row]) -> float:
        """Of the goal that is furthest from par."""
        return max(abs(row["win_rate"] - 1 / self.space.players) for row in rates)

    def is_balanced(self, rates: list[Row]) -> bool:
        return not self._excess(rates, self.request.tolerance)

    def _excess(self, rates: list[Row], allowed: float) -> float:
        """Unlike the gap, it falls when any goal comes nearer. Games that stall add to it."""
        stalling = max(_truncated(rates) - MOST_TRUNCATED, 0)
        return math.hypot(stalling, *(max(self.gap([row]) - allowed, 0) for row in rates))

    def _row(self, heading: str, candidate: Candidate, rates: list[Row]) -> Row:
        changes, gap, truncated = self.space.described(candidate), self.gap(rates), _truncated(rates)
        found = f"the furthest goal is {100 * gap:.1f} points from par"
        print(
            f"{heading}, {changes}: {found}" + f", and {truncated:.1%} of games stall" * bool(truncated),
            file=sys.stderr,
        )
        return {"changes": changes, "size": self.space.size(candidate), "gap": gap, "truncated": truncated}

    def search(self) -> tuple[list[Row], list[Candidate]]:
        """The trials, and the finalists: the smallest change within the tolerance, and the cheapest."""
        request = self.request
        rows: dict[Candidate, Row] = {}
        within: list[Candidate] = []

        def cost_of(candidate: Candidate) -> float:
            rates = self._rates("search", request.agent, lambda: request.agent, candidate)
            row = self._row(f"Trial {len(rows) + 1} of at most {request.trials}", candidate, rates)
            goals = dict.fromkeys(GOAL_NAMES) | {
                rate["goal"]: rate["win_rate"] for rate in rates if rate["seats"]
            }
            within.extend([candidate] * self.is_balanced(rates))
            rows[candidate] = {"trial": len(rows) + 1, **row, **goals}
            return self._excess(rates, _AIM * request.tolerance) + _COST_OF_SIZE * row["size"]

        costs = search(self.space, request.trials, request.seed, cost_of)
        if not costs:
            raise InputError("no ruleset was found in these ranges that can be played")
        within.sort(key=self.space.size)
        finalists = dict.fromkeys([*within[:1], *sorted(costs, key=costs.__getitem__)])
        return list(rows.values()), list(finalists)[: request.finalists]

    def run_folder(self, candidate: Candidate) -> Path | None:
        name = "-".join(str(value).lower() for value in candidate)
        return self.journal.folder / f"tuned-{name}" if self.request.decisions else None

    def _tuned(self, candidate: Candidate) -> Any:
        """Trains the agent under the candidate, or goes on with that, and gives the player."""
        request, folder = self.request, self.run_folder(candidate)
        if folder is None:
            return request.agent
        settings = {
            "rules": self.space.ruleset(candidate).changes() or {},
            "num_players": self.space.players,
            "decisions": request.decisions,
            "seed": request.seed,
            "temperature": getattr(agents.load(request.agent), "temperature", 1.0),
        }
        run = train_for("tuning", folder, request.agent, settings, holds_run(folder), self.workers.count)
        if not run["finished"]:
            raise KeyboardInterrupt  # which the trainer held back until it had saved
        return folder

    def _judges_name(self) -> str:
        return TUNED if self.request.decisions else self.request.agent

    def judge(self, finalists: list[Candidate]) -> tuple[list[Row], Candidate]:
        """The winner is the smallest change within the tolerance, or else the one that comes nearest."""
        rows, ranks = [], {}
        for number, candidate in enumerate(finalists, 1):
            rates = self._rates("final", self._judges_name(), partial(self._tuned, candidate), candidate)
            row = self._row(f"Finalist {number} of {len(finalists)}", candidate, rates)
            rows += [{"changes": row["changes"], **rate} for rate in rates]
            ranks[candidate] = self._excess(rates, self.request.tolerance), row["size"]
        return rows, min(ranks, key=ranks.__getitem__)

    def check(self, winner: Candidate) -> Iterator[Row]:
        """The first rows are those of the player who judged."""
        names = dict.fromkeys([self.request.agent, *self.request.styles])
        checks = [(TUNED, AFTER)] * bool(self.request.decisions)
        for name, when in (*checks, *((name, when) for name in names for when in (AFTER, BEFORE))):
            candidate = winner if when == AFTER else self.space.start
            player = partial(self.run_folder, winner) if name == TUNED else partial(str, name)
            rates = self._rates("check", name, player, candidate)
            if rates[0]["truncated"] is None and when == AFTER and self.is_balanced(rates):
                # An old journal cannot say whether games stalled, and those would look balanced.
                self.journal.forget(self._what("check", name, candidate))
                rates = self._rates("check", name, player, candidate)
            self._row(f"Check by {name}", candidate, rates)
            yield from ({"player": name, "rules": when, **rate} for rate in rates)
