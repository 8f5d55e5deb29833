"""How a strategy plays a scenario, followed exactly or sampled, in one form that the analyses share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from morpork.agents import Agent
from morpork.agents.internal import RandomAgent, Sitting, Watcher
from morpork.agents.internal.narrative import (
    Course,
    Optimal,
    Solution,
    Tuned,
    certainly,
    fails_on_purpose,
    positions_of,
)
from morpork.common import InputError
from morpork.envs import GameBatch
from morpork.envs.internal import (
    ask_games,
    follows_games,
    joined,
    seen_by,
    states_of,
    tell_rules,
)
from morpork.envs.internal.compiled import SLOT
from morpork.envs.internal.narrative import NONE, Adventure, NarrativeRules, layout, work_out_options
from morpork.envs.internal.narrative import actions as act
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._blocks import seeded_agents
from morpork.evaluation._narrative.mirrors import Mirrors
from morpork.evaluation._narrative.study.chronicle import Chronicle, Chronicler
from morpork.evaluation._narrative.study.figures import Figure, Weights, mean_of

MAX_GAMES = 50_000
USES = {"million to one": "million_to_one", "spells": "cast", "cheating Death": "cheat_death"}


def among(actions: np.ndarray, *blocks: str) -> np.ndarray:
    return np.isin(actions, np.r_[tuple(act.BLOCKS[block] for block in blocks)])


class Decisions(NamedTuple):
    """A row for each decision."""

    weights: Weights
    action: np.ndarray
    cost: np.ndarray  # in narrativium
    seat: np.ndarray
    scenes_played: np.ndarray
    scene: np.ndarray
    held: np.ndarray  # the decider's narrativium
    for_goal: np.ndarray  # the scene would meet the decider's goal
    was_passed: np.ndarray  # the decider does not have the spotlight
    throws: np.ndarray  # the scene is failed on purpose, if the play had a judge of that

    def spent_on(self, use: str) -> Figure:
        """Points in a game."""
        return self.weights.per_game(self.cost * among(self.action, USES[use]))


@dataclass(frozen=True)
class Play:
    score: Figure  # the mean over the seats
    decisions: Decisions
    returns: np.ndarray | None = None  # by game and seat, if sampled
    chronicle: Chronicle | None = None
    lead: Figure | None = None  # to add to `returns`, if those are of another player
    earned: Mapping[str, Figure] = field(default_factory=dict)  # by objective, where that was measured


def _columns(
    rules: NarrativeRules, positions: np.ndarray, action: np.ndarray, judge: Any
) -> tuple[np.ndarray, ...]:
    """Those of `Decisions` after its weights."""
    plot = positions["plot"]
    hero, scene = positions["party"][np.arange(len(plot)), plot["actor"]], plot["scenes"][:, 0].copy()
    tag = rules.setup[0].scenes["goal"][scene]
    for_goal = (tag != NONE) & (tag == hero["goal"]) & (hero["triumphs"] >> np.maximum(tag, 0) & 1 == 0)
    return (
        action,
        rules.adventure.costs[action],
        plot["actor"].copy(),
        plot["scenes_played"].copy(),
        scene,
        hero["narrativium"].copy(),
        for_goal,
        plot["actor"] != plot["spotlight"],
        fails_on_purpose(judge, rules, positions, action) if judge else np.zeros(len(action), np.bool_),
    )


class UnsteadyError(InputError):
    """An agent remembers, or chooses at random without saying how, so it has no policy to follow exactly."""


def exact_course(solution: Solution, agent: Any) -> Course:
    """An agent that chooses at random must have `probabilities(observation, action_mask)`."""
    if isinstance(agent, Optimal):
        return solution.best_course
    if isinstance(agent, RandomAgent):
        return solution.course(None)
    if follows_games(agent) or (hasattr(agent, "act_games") and not isinstance(agent, Tuned)):
        raise UnsteadyError(f"{type(agent).__name__} does not choose by the position alone")
    rules = solution.rules
    tell_rules(agent, rules)

    def policy(states: np.ndarray) -> np.ndarray:
        games = seen_by(agent, GameBatch([rules], rules.setup, states, np.zeros(len(states), SLOT)))
        if hasattr(agent, "probabilities"):
            return np.asarray(agent.probabilities(games.observe(), games.action_mask))
        chosen = ask_games(agent, games)
        if not isinstance(agent, Tuned) and (chosen != ask_games(agent, games)).any():
            raise UnsteadyError(
                f"{type(agent).__name__} gave two answers to one position. For an exact value, make it "
                "deterministic or give it a method probabilities(observation, action_mask)"
            )
        return certainly(chosen)

    return solution.course(policy)


def followed(solution: Solution, agent: Agent, judge: Any = None) -> Play:
    course = exact_course(solution, agent)
    steps = np.flatnonzero(course.is_decision[course.owners])
    columns = _columns(solution.rules, course.positions[course.owners[steps]], course.options[steps], judge)
    earned = {objective: Figure(course.earned(objective)) for objective in course.payoffs}
    return Play(Figure(course.value), Decisions(Weights(course.taken[steps]), *columns), earned=earned)


def _dealt(
    rules: NarrativeRules, agents: Sequence[Agent], games: int, seed: int, with_logs: bool = True
) -> Sitting:
    """It also reseeds the agents, so that nothing that they played before has a part."""
    seeded_agents(agents, rules, seed, 0)
    return Sitting(rules, dealing_seed(seed), np.arange(games), agents if with_logs else [])


def sampled(
    adventure: Adventure,
    agents: Sequence[Agent],
    games: int,
    seed: int,
    *,
    gift_at: int | None = None,
    scored_as: Adventure | None = None,
    measured_by: Mapping[str, Adventure] | None = None,
    judge: Any = None,
    with_chronicle: bool = False,
    before_step: Watcher | None = None,
) -> Play:
    """Plays `games` deals. With two agents, the second has seat `game % seats` and the first all the others.

    `gift_at` hands that seat one more point as that scene begins or, if it is forced, the next that is not.
    `scored_as` pays the same games by another scenario, which may differ only in its scores. Or else those
    of `measured_by` do, for what the play has `earned`.
    """
    rules = NarrativeRules(adventure)
    sitting = _dealt(rules, agents, games, seed, with_logs=gift_at is None)  # no log tells of a gift
    payers = {"own": scored_as} if scored_as else measured_by or {}
    mirrors = Mirrors(payers, rules.num_players, dealing_seed(seed), sitting.deals)
    chronicler = Chronicler(sitting.batch) if with_chronicle else None
    states, owed, rows = states_of(sitting.batch), np.full(games, gift_at is not None), []
    while len(active := sitting.playing):
        plot = states["plot"][active]
        due = owed[active] & (plot["scenes_played"] >= (gift_at or 0)) & (plot["phase"] == layout.FACE_SCENE)
        _give_points(rules, sitting, active[due])
        owed[active[due]] = False
        actions = sitting.ask(agents, (sitting.to_move == active % rules.num_players) * (len(agents) - 1))
        rows.append((active, *_columns(rules, positions_of(states)[active], actions, judge)))
        if before_step:
            before_step(sitting, actions)
        if chronicler:
            chronicler.before_step(actions, active)
        mirrors.follow(sitting, actions)
        sitting.take(actions)
    returns = mirrors.returns.pop("own", sitting.returns)
    game, *columns = (np.concatenate(column) for column in zip(*rows, strict=True))
    return Play(
        mean_of(returns.mean(axis=1)),
        Decisions(Weights.sampled(game, games), *columns),
        returns,
        chronicler.chronicle() if chronicler else None,
        earned={name: mean_of(paid.mean(axis=1)) for name, paid in mirrors.returns.items()},
    )


def regret_by_play(solution: Solution, agent: Agent, games: int, seed: int) -> Figure:
    """How far an agent falls short, as the sum of what its choices lose. That has little noise."""
    sitting, losses = _dealt(solution.rules, [agent], games, seed), np.zeros(games)
    while len(active := sitting.playing):
        actions, before = sitting.ask([agent]), sitting.batch.games()[active]
        after = [before.game(row) for row in range(len(before))]
        for game, action in zip(after, actions.tolist(), strict=True):
            game.apply(action)
        for sign, states in ((1, states_of(before)), (-1, joined([states_of(game) for game in after]))):
            losses[active] += sign * (states["returns"][:, 0] + solution.values(states))
        sitting.take(actions)
    return mean_of(np.maximum(losses, 0))


def give_point(rules: NarrativeRules, states: np.ndarray, seat: int) -> None:
    """In each of the games or positions. A game's options are then out of date."""
    economy, purses = rules.adventure.scenario.narrativium, states["party"]["narrativium"]
    holders = slice(rules.num_players) if economy.shared_pool else seat
    purses[:, holders] = np.minimum(purses[:, holders] + 1, economy.cap)


def _give_points(rules: NarrativeRules, sitting: Sitting, slots: np.ndarray) -> None:
    batch, step = sitting.batch, sitting.step
    for slot in slots:
        state = states_of(batch)[slot : slot + 1]
        give_point(rules, state, slot % batch.num_players)
        work_out_options(state, rules.setup)
        rules.kernels.observe(
            state, rules.setup, step.to_move[slot], step.observation[slot], step.action_mask[slot]
        )
