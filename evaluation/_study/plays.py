"""How a strategy plays a scenario, followed exactly or sampled, in one form that the analyses share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from morpork.agents import Agent
from morpork.agents.internal import RandomAgent
from morpork.agents.internal.narrative import Flow, Optimal, Solution
from morpork.common import InputError
from morpork.envs import BatchEnv, BatchStep, Game
from morpork.envs.internal import ask, ask_each, remembers, reset_to, states_of, tell_rules
from morpork.envs.internal.narrative import NONE, Adventure, NarrativeRules, engine, layout, work_out_options
from morpork.envs.internal.narrative import actions as act
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._blocks import seeded_agents
from morpork.evaluation._study.chronicle import Chronicle, Chronicler
from morpork.evaluation._study.figures import Figure, Weights, mean_of

MAX_GAMES = 50_000
USES = {"million to one": "million_to_one", "spells": "cast", "cheating Death": "cheat_death"}
_OF_DECIDER = ("narrativium", "goal", "triumphs")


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


def _decisions(adventure: Adventure, weights: Weights, action: Any, plot: np.ndarray, hero: Any) -> Decisions:
    """`hero` has the decider's narrativium, goal and triumphs."""
    scene = plot["scenes"][:, 0]
    tag = adventure.setup[0].scenes["goal"][scene]
    for_goal = (tag != NONE) & (tag == hero["goal"]) & (hero["triumphs"] >> np.maximum(tag, 0) & 1 == 0)
    return Decisions(
        weights,
        action,
        adventure.costs[action],
        plot["actor"],
        plot["scenes_played"],
        scene,
        hero["narrativium"],
        for_goal,
        plot["actor"] != plot["spotlight"],
    )


class UnsteadyError(InputError):
    """An agent remembers, or chooses at random without saying how, so it has no policy to follow exactly."""


def exact_flow(solution: Solution, agent: Agent) -> Flow:
    """An agent that chooses at random must have `probabilities(observation, action_mask)`."""
    if isinstance(agent, Optimal):
        return solution.best_flow
    if isinstance(agent, RandomAgent):
        return solution.uniform_flow()
    if hasattr(agent, "act_games") or remembers(agent):
        raise UnsteadyError(f"{type(agent).__name__} does not choose by the position alone")
    tell_rules(agent, solution.rules)

    def choices(games: list[Game], observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if hasattr(agent, "act_batch"):
            return np.asarray(agent.act_batch(observations.copy(), masks.copy()))
        return np.array([agent.act(game.view(game.to_move)) for game in games])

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

    return solution.flow(policy, agent)


def followed(solution: Solution, agent: Agent) -> Play:
    flow = exact_flow(solution, agent)
    plot = solution.plots(flow.positions)
    hero = solution.parties(flow.positions)[np.arange(len(plot)), plot["actor"]]
    weights = Weights(flow.chances)
    return Play(Figure(flow.value), _decisions(solution.rules.adventure, weights, flow.actions, plot, hero))


def _dealt(
    adventure: Adventure, agents: Sequence[Agent], games: int, seed: int
) -> tuple[BatchEnv, BatchStep]:
    """It also reseeds the agents, so that nothing that they played before has a part."""
    batch = BatchEnv("narrative", games, scenario=adventure, threads=1, copy=False)
    seeded_agents(agents, NarrativeRules(adventure), seed, 0)
    return batch, reset_to(batch, dealing_seed(seed), np.arange(games))


def sampled(
    adventure: Adventure,
    agents: Sequence[Agent],
    games: int,
    seed: int,
    *,
    gift_at: int | None = None,
    scored_as: Adventure | None = None,
    with_chronicle: bool = False,
    before_step: Callable[[BatchEnv, np.ndarray, np.ndarray], None] | None = None,
) -> Play:
    """Plays `games` deals. With two agents, the second has seat `game % seats` and the first all the others.

    `gift_at` hands that seat one more point as that scene begins or, if it is forced, the next that is not.
    `scored_as` pays the same games by another scenario, which may differ only in its scores.
    """
    batch, step = _dealt(adventure, agents, games, seed)
    scorer = scored_as and _dealt(scored_as, [], games, seed)[0]
    active, states = np.arange(games), states_of(batch)
    chronicler = Chronicler(batch) if with_chronicle else None
    returns, rows = np.zeros((games, batch.num_players)), []
    owed = np.full(games, gift_at is not None)
    while len(active):
        plot = states["plot"][active]
        due = owed[active] & (plot["scenes_played"] >= (gift_at or 0)) & (plot["phase"] == layout.FACE_SCENE)
        if due.any():
            _give_points(adventure, batch, step, active[due])
            owed[active[due]] = False
        seats = step.to_move[active]
        which = (seats == active % batch.num_players) * (len(agents) - 1)
        actions = ask_each(agents, which, batch, step, active)
        rows.append((active, actions, plot, *(states["party"][key][active, seats] for key in _OF_DECIDER)))
        if before_step:
            before_step(batch, actions, active)
        if chronicler:
            chronicler.before_step(actions, active)
        step = batch.step(actions, active)
        returns += (scorer.step(actions, active) if scorer else step).rewards
        active = active[~step.done[active]]
    game, actions, plot, *hero = (np.concatenate(column) for column in zip(*rows, strict=True))
    decider = dict(zip(_OF_DECIDER, hero, strict=True))
    decisions = _decisions(adventure, Weights.sampled(game, games), actions, plot, decider)
    return Play(
        mean_of(returns.mean(axis=1)), decisions, returns, chronicler.chronicle() if chronicler else None
    )


def regret_by_play(solution: Solution, agent: Agent, games: int, seed: int) -> Figure:
    """How far an agent falls short, as the sum of what its choices lose. That has little noise."""
    batch, step = _dealt(solution.rules.adventure, [agent], games, seed)
    active, losses = np.arange(games), np.zeros(games)
    while len(active):
        actions = ask(agent, batch, step, active)
        for slot, action in zip(active, actions, strict=True):
            position = solution.find(states_of(batch)[slot : slot + 1])
            assert position is not None
            options, steps = solution.choices(position)
            losses[slot] += solution.values[position] - solution.worth(steps[options == action]).sum()
        step = batch.step(actions, active)
        active = active[~step.done[active]]
    return mean_of(np.maximum(losses, 0))


def give_point(adventure: Adventure, states: np.ndarray, seat: int) -> None:
    """In each of the games. Their options are then out of date."""
    economy, purses = adventure.scenario.narrativium, states["party"]["narrativium"]
    holders = slice(states["num_players"][0]) if economy.shared_pool else seat
    purses[:, holders] = np.minimum(purses[:, holders] + 1, economy.cap)


def _give_points(adventure: Adventure, batch: BatchEnv, step: Any, slots: np.ndarray) -> None:
    rules = NarrativeRules(adventure)
    for slot in slots:
        state = states_of(batch)[slot : slot + 1]
        give_point(adventure, state, slot % batch.num_players)
        work_out_options(state, rules.setup)
        rules.kernels.observe(
            state, rules.setup, step.to_move[slot], step.observation[slot], step.action_mask[slot]
        )
