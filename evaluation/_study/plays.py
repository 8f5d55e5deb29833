"""How a strategy plays a scenario, followed exactly or sampled, in one form that the analyses share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._base import RandomAgent
from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.solver import Flow, Solution
from morpork.envs import BatchEnv, Game
from morpork.envs._core.asking import Agent, ask_each
from morpork.envs._core.inputs import InputError
from morpork.envs._narrative import engine
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.engine import observation as seen
from morpork.envs._narrative.engine.entry import work_out_options
from morpork.evaluation._intervals import mean_interval

# The narrativium that each action spends, by use.
USES = {use: np.zeros(act.NUM_ACTIONS) for use in ("million to one", "spells", "cheating Death")}
USES["million to one"][act.MILLION_TO_ONE] = USES["cheating Death"][act.CHEAT_DEATH] = 1
USES["spells"][act.BLOCKS["cast"]] = range(1, 6)
COSTS = np.sum(list(USES.values()), axis=0)


class Figure(NamedTuple):
    """An exact value, or a mean over games with half the width of its 95% interval."""

    value: float
    margin: float = 0.0
    games: int = 0

    def columns(self, name: str) -> dict[str, Any]:
        sampled = self.games > 0
        return {
            name: self.value,
            "ci95_low": self.value - self.margin if sampled else None,
            "ci95_high": self.value + self.margin if sampled else None,
            "method": "estimate" if sampled else "exact",
            "games": self.games or None,
        }


def mean_of(samples: np.ndarray) -> Figure:
    mean, interval = float(samples.mean()), mean_interval(samples, np.arange(len(samples)))
    assert interval is not None  # a study has at least two games
    return Figure(mean, interval[1] - mean, len(samples))


class Decisions(NamedTuple):
    """A row for each decision. It counts for its `weight` of one game."""

    weight: np.ndarray
    game: np.ndarray
    action: np.ndarray
    scenes_played: np.ndarray
    scene: np.ndarray
    held: np.ndarray  # the decider's narrativium
    for_goal: np.ndarray  # the scene would meet the decider's goal
    was_passed: np.ndarray  # the decider does not have the spotlight


@dataclass(frozen=True)
class Play:
    score: Figure  # the mean over the seats
    decisions: Decisions
    returns: np.ndarray | None = None  # by game and seat, if sampled

    def per_game(self, amounts: np.ndarray) -> Figure:
        """The expected sum of an amount given for each decision."""
        if self.returns is None:
            return Figure(float(amounts @ self.decisions.weight))
        return mean_of(self._by_game(amounts))

    def share(self, part: np.ndarray, whole: np.ndarray) -> Figure | None:
        """The ratio of two expected sums, or None if the second is nothing."""
        total = float(whole @ self.decisions.weight)
        if total == 0:
            return None
        ratio = float(part @ self.decisions.weight) / total
        if self.returns is None:
            return Figure(ratio)
        # The delta method, over games, because the decisions of one game are not independent.
        spread = mean_of(self._by_game(part - ratio * whole))
        return Figure(ratio, spread.margin / total, spread.games)

    def _by_game(self, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(self.decisions.game, amounts, self.score.games)


def _decisions(weight: Any, game: Any, action: Any, plot: np.ndarray, held: Any, for_goal: Any) -> Decisions:
    passed = plot["actor"] != plot["spotlight"]
    return Decisions(
        weight, game, action, plot["scenes_played"], plot["scenes"][:, 0], held, for_goal, passed
    )


class UnsteadyError(InputError):
    """An agent chooses at random without saying how, so it has no policy to follow exactly."""


def exact_flow(solution: Solution, agent: Agent) -> Flow:
    """An agent that chooses at random must have `probabilities(observation, action_mask)`."""
    if isinstance(agent, Optimal):
        return solution.best_flow
    if isinstance(agent, RandomAgent):
        return solution.uniform_flow()

    def choices(games: list[Game], observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if hasattr(agent, "act_batch"):
            return np.asarray(agent.act_batch(observations.copy(), masks.copy()))
        return np.array([agent.act(game.view(0)) for game in games])

    def policy(games: list[Game], observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if hasattr(agent, "probabilities"):
            return np.asarray(agent.probabilities(observations, masks))
        chosen = choices(games, observations, masks)
        if (chosen != choices(games, observations, masks)).any():
            raise UnsteadyError(
                f"{type(agent).__name__} gave two answers to one position. For an exact value, make it "
                "deterministic or give it a method probabilities(observation, action_mask)"
            )
        return chosen[:, None] == np.arange(engine.NUM_ACTIONS)

    return solution.flow(policy)


def followed(solution: Solution, agent: Agent) -> Play:
    flow = exact_flow(solution, agent)
    plot, hero = solution.records(flow.positions, "plot"), solution.records(flow.positions, "party")
    tag = solution.rules.setup[0].scenes["goal"][plot["scenes"][:, 0]]
    for_goal = (
        (tag != layout.NONE) & (tag == hero["goal"]) & (hero["triumphs"] >> np.maximum(tag, 0) & 1 == 0)
    )
    games = np.zeros(len(plot), np.int64)
    return Play(
        Figure(flow.value), _decisions(flow.chances, games, flow.actions, plot, hero["narrativium"], for_goal)
    )


def sampled(
    adventure: Adventure,
    agents: Sequence[Agent],
    games: int,
    seed: int,
    *,
    gift_at: int | None = None,
    scored_as: Adventure | None = None,
) -> Play:
    """Plays `games` deals. With two agents, the second has seat `game % seats` and the first all the others.

    `gift_at` hands the spotlight one more point as that scene begins or, if it is forced, the next that is
    not. `scored_as` pays the same games by another scenario, which may differ only in its scores.
    """
    batch = BatchEnv("narrative", games, seed=seed, scenario=adventure)
    scorer = scored_as and BatchEnv("narrative", games, seed=seed, scenario=scored_as)
    step, active = batch.reset(), np.arange(games)
    if scorer:
        scorer.reset()
    returns, rows = np.zeros((games, batch.num_players)), []
    owed = np.full(games, gift_at is not None)
    while len(active):
        plot = batch._states["plot"][active]
        due = owed[active] & (plot["scenes_played"] >= (gift_at or 0)) & (plot["phase"] == layout.FACE_SCENE)
        for slot in active[due]:
            _give_point(batch, step, slot)
            owed[slot] = False
        seats = step.to_move[active]
        which = (seats == active % batch.num_players) * (len(agents) - 1)
        actions = ask_each(agents, which, batch, step, active)
        held = batch._states["party"]["narrativium"][active, seats]
        for_goal = step.observation[active, seen.BLOCKS["scene_goal"].start] > 0
        rows.append(_decisions(np.full(len(active), 1 / games), active, actions, plot, held, for_goal))
        step = batch.step(actions, active)
        returns += (scorer.step(actions, active) if scorer else step).rewards
        active = active[~step.done[active]]
    decisions = Decisions(*(np.concatenate(column) for column in zip(*rows, strict=True)))
    return Play(mean_of(returns.mean(axis=1)), decisions, returns)


def _give_point(batch: BatchEnv, step: Any, slot: int) -> None:
    game, seat = batch._game(slot), int(step.to_move[slot])
    purse = game._states["party"]["narrativium"]
    purse[0, seat] = min(purse[0, seat] + 1, layout.MAX_NARRATIVIUM)
    work_out_options(game._states, game._rules.setup)
    step.observation[slot], step.action_mask[slot] = game._observe(seat)
