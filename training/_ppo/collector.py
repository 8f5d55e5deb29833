"""Playing a network in a batch of games, and turning what happened into rows to train on."""

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from morpork.agents.internal.networks import (
    checked_outputs,
    device_of,
    evaluating,
    forward,
    looked_ahead,
    memory_size,
    observation_prefix,
    of_hidden_state,
    perceived,
    sample_actions,
    turns_read,
)
from morpork.common import InputError
from morpork.envs.internal import (
    MAX_SEATS,
    history_of,
    rules_class,
    rulesets_of,
    states_of,
    tell_rules,
    win_share,
)
from morpork.training._games import TrainingGames
from morpork.training._ppo.advantages import advantages, table_advantages
from morpork.training._ppo.buffer import RolloutBuffer
from morpork.training._recipe import Recipe
from morpork.training._rewards import ExtraReward
from morpork.training._setup import RecipeSource, as_settings, load_recipe
from morpork.training._states import part_of, prefixed

_PLACES = np.arange(MAX_SEATS)


def precision(recipe: Recipe, network: nn.Module) -> AbstractContextManager[Any]:
    if not recipe.mixed_precision:
        return nullcontext()
    # A run is inside another autocast, which would keep the cached weights from one update to the next.
    return torch.autocast(device_of(network).type, torch.bfloat16, cache_enabled=False)


class Rollout(NamedTuple):
    """A row for each of the learner's decisions, in the order of play. It is valid until the next one.

    - `observation`, `action_mask`, `action`, `log_probability`: the decision, and the policy's chance of it.
    - `advantage`, `target`: its advantage, not yet normalised, and the target for its value.
    - `usable`: the numbers of the rows that have those two. A seat's last decision in an unfinished game has
      neither.
    - `slot`, `trajectory`: its table, and a number that is equal for the rows of one seat in one game.
    - `memory`, `history`, `hidden_state`, `critic_target`: for a network's optional members, or None.
    - `statistics`: figures by the tags that a run logs them under.
    """

    observation: np.ndarray  # what the network was given
    action_mask: np.ndarray
    action: np.ndarray
    log_probability: np.ndarray
    advantage: np.ndarray
    target: np.ndarray  # for the value
    usable: np.ndarray  # the numbers of the rows that have an advantage
    slot: np.ndarray
    trajectory: np.ndarray  # equal for the rows of one seat in one game
    memory: np.ndarray | None  # of a recurrent network, before each decision
    hidden_state: np.ndarray | None  # for a critic or an auxiliary loss
    critic_target: np.ndarray | None  # for each seat, counted from the one that decides
    statistics: dict[str, float]  # by the tags that a run logs them under
    history: np.ndarray | None = None


class Collector:
    """Plays `network` in the games of a recipe, with its opponents and its rewards.

    It plays in eval mode, whichever mode it is in. `reward` and `opponents` are as for `train`. Collectors of
    different `rank` play different deals.
    """

    def __init__(
        self,
        recipe: RecipeSource | Recipe,
        network: nn.Module,
        *,
        reward: Any = None,
        opponents: Any = None,
        rank: int = 0,
    ) -> None:
        if not isinstance(recipe, Recipe):
            recipe = load_recipe(recipe, as_settings(None, reward=reward, opponents=opponents))
        if not isinstance(recipe, Recipe):
            raise InputError("a collector needs a recipe of ppo or critic_ppo")
        if recipe.critic and not hasattr(network, "seat_values"):
            raise InputError(f"the recipe has a critic, and {type(network).__name__} has no `seat_values`")
        if len(recipe.rules) > 1 and hasattr(network, "set_rules") and not hasattr(network, "look_ahead"):
            raise InputError(
                f"{type(network).__name__} has `set_rules`, and a minibatch mixes the recipe's rulesets. "
                "Put what it needs of them in its inputs, with `look_ahead`, or train on one ruleset"
            )
        if any(isinstance(each, _BatchNorm) and not each.track_running_stats for each in network.modules()):
            raise InputError(
                f"a batch norm of {type(network).__name__} has no running statistics, so each decision would "
                "depend on the other games. Leave `track_running_stats` on"
            )
        self._recipe: Recipe = recipe
        self._network: Any = network
        self._rules = rules_class(recipe.game)
        self._history_turns = turns_read(network)
        self._games = games = TrainingGames(recipe, rank, self._history_turns)
        self._reward = ExtraReward(recipe, recipe.reward) if recipe.reward else None
        self._rng = np.random.default_rng([recipe.seed, rank, 0, 2])
        self._prefix = observation_prefix(network, games.batch.observation_size)
        self._memory = np.zeros((recipe.num_envs, MAX_SEATS, memory_size(network)), np.float32)
        # One decision now sizes the buffer, and shows a network that does not fit before a run has begun.
        self._tell_rules()
        with evaluating(network):
            example = self._inputs(np.arange(1), np.random.default_rng(0))
            self._predict({name: values.copy() for name, values in example.items()})
        self._buffer = RolloutBuffer(recipe.rollout + recipe.num_envs, example)

    def collect(self, rng: np.random.Generator | None = None, progress: float = 0.0) -> Rollout:
        """Plays on until the learner has made a rollout's worth of decisions.

        `progress` is the share of the run that is done, by which shaping has faded.
        """
        with evaluating(self._network):
            self._play(self._rng if rng is None else rng)
        return self._rollout(self._recipe.shaping * (1 - progress))

    def _play(self, rng: np.random.Generator) -> None:
        recipe, games, buffer = self._recipe, self._games, self._buffer
        games.begin_rollout(rng)
        self._tell_rules()
        buffer.clear()
        while buffer.count < recipe.rollout:
            slots = games.learner_slots()
            seats = np.full(recipe.num_envs, -1)
            seats[slots] = games.step.to_move[slots]
            buffer.note(seats=seats, game=games.finished.copy())
            if recipe.shaping:
                buffer.note(progress=games.step.observation[:, self._rules.progress_feature].copy())
            if recipe.critic:
                buffer.note(turns=self._turns())
            step = games.advance(self._decide(slots, rng) if len(slots) else slots)
            self._memory[step.done] = 0
            buffer.note(rewards=step.rewards.copy(), done=step.done.copy())
            if self._reward:
                buffer.note(extra=self._reward(games.batch, step, *games.latest_decisions))

    def use_snapshots(self, files: Iterable[str | os.PathLike[str]]) -> None:
        """Gives the past selves their weights: files whose names are numbers that rise with time."""
        self._games.opponents.use_snapshots([Path(file) for file in files])

    def state_dict(self) -> dict[str, np.ndarray]:
        """The games in progress, what the network remembers of them, and the reward's own state."""
        of_reward = self._reward.state_dict() if self._reward else {}
        own = {"memory": self._memory.copy()} if self._memory.size else {}
        return self._games.state_dict() | own | prefixed("reward", of_reward)

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> bool:
        """Restores what `state_dict` gave.

        Returns False if the games could not be played again, and new ones were dealt.
        """
        is_restored = self._games.load_state_dict(state)
        self._memory[:] = state.get("memory", 0) if is_restored else 0
        if self._reward:
            self._reward.load_state_dict(part_of(state, "reward"))
        return is_restored

    def _inputs(self, slots: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
        network, batch, step = self._network, self._games.batch, self._games.step
        chosen = slots if len(slots) < batch.num_envs else slice(None)  # a slice saves a copy
        looks_ahead = hasattr(network, "look_ahead")
        inputs = {
            "observation": self._look_ahead(slots, rng)
            if looks_ahead
            else step.observation[chosen, : self._prefix],
            "action_mask": step.action_mask[chosen],
        }
        if self._memory.size:
            inputs["memory"] = self._memory[slots, step.to_move[slots]]
        if self._history_turns:
            inputs["history"] = history_of(batch, slots, self._history_turns)
        if self._recipe.critic or hasattr(network, "auxiliary_losses"):
            read = getattr(network, "read_hidden_state", None)
            inputs["hidden_state"] = np.asarray(read(batch, slots)) if read else batch.state()[chosen]
        return inputs

    def _tell_rules(self) -> None:
        tell_rules(self._network, self._games.first_table)

    @torch.no_grad()
    def _look_ahead(self, slots: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        network, batch = self._network, self._games.batch
        games = batch.games()[slots]
        games.resample(int(rng.integers(2**63)))
        if len(self._recipe.rules) < 2 or not hasattr(network, "set_rules"):
            return looked_ahead(network, games)
        rows, parts = [], []
        for rules, theirs in rulesets_of(batch, slots):
            tell_rules(network, rules)
            rows.append(np.flatnonzero(theirs))
            parts.append(looked_ahead(network, games[theirs]))
        return np.concatenate(parts)[np.argsort(np.concatenate(rows))]

    def _decide(self, slots: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        with precision(self._recipe, self._network):
            inputs = self._buffer.add(self._inputs(slots, rng))
            outputs = self._predict(inputs)
        if "memory" in outputs:
            self._memory[slots, self._games.step.to_move[slots]] = outputs.pop("memory")
        actions, log_probabilities = sample_actions(
            outputs.pop("logits"), inputs["action_mask"], rng.random(len(slots))
        )
        self._buffer.note(action=actions, log_probability=log_probabilities, **outputs)
        return actions

    @torch.no_grad()  # a tensor that the network made and kept in inference mode could not be trained with
    def _predict(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        network, device, rows = self._network, device_of(self._network), len(inputs["observation"])
        given = {name: torch.from_numpy(values).to(device) for name, values in inputs.items()}
        seen = perceived(network, given) if self._recipe.critic else given["observation"]
        parts = checked_outputs(network, forward(network, seen, given), rows, self._games.batch.num_actions)
        outputs = dict(zip(("logits", "value", "memory"), parts, strict=False))
        if self._recipe.critic:
            values = of_hidden_state(network.seat_values, seen, given)
            if values.shape != (rows, MAX_SEATS):
                raise InputError(
                    f"seat_values must give shape {(rows, MAX_SEATS)}, not {tuple(values.shape)}"
                )
            outputs["seat_values"] = values.float().T.softmax(0).T if self._rules.competitive else values
        return {name: each.detach().float().contiguous().cpu().numpy() for name, each in outputs.items()}

    def _turns(self) -> np.ndarray:
        """In a game that has no turns, each step counts as one."""
        states = states_of(self._games.batch)
        has_turns = "turns_begun" in (states.dtype.names or ())
        return states["turns_begun"].copy() if has_turns else np.full(len(states), self._buffer.count)

    def _rollout(self, shaping: float) -> Rollout:
        recipe, buffer = self._recipe, self._buffer
        seats, done, rewards = map(buffer.trace, ("seats", "done", "rewards"))
        decided = np.nonzero(seats >= 0)
        statistics = self._games.endings_to_log()
        # A critic judges what the game pays. All else that a seat is paid is left to the network's value.
        paid = np.zeros_like(rewards) if recipe.critic else rewards
        if self._reward:
            paid = paid + (extra := buffer.trace("extra"))
            statistics["reward/extra_per_decision"] = float(extra.sum() / seats.size)
        values = np.zeros(seats.shape, np.float32)
        values[decided] = buffer.joined("value")
        potential = shaping * buffer.trace("progress") if recipe.shaping else None
        estimates, known = advantages(
            seats,
            values,
            paid * recipe.reward_scale,
            done,
            recipe.gamma,
            recipe.gae_lambda,
            potential=potential,
        )
        advantage, known = estimates[decided], known[decided]
        target, critic_target = advantage + values[decided], None
        if recipe.critic:
            of_game, is_known, worth, critic_target = self._by_the_critic(seats, rewards, done)
            if recipe.value_is_return():
                advantage, known, target = of_game, is_known, worth
            else:
                advantage = advantage + of_game

        slot = decided[1]
        return Rollout(
            observation=buffer.column("observation"),  # type: ignore[arg-type]
            action_mask=buffer.column("action_mask"),  # type: ignore[arg-type]
            action=buffer.joined("action"),
            log_probability=buffer.joined("log_probability"),
            advantage=advantage,
            target=target,
            usable=np.flatnonzero(known),
            slot=slot,
            trajectory=(buffer.trace("game")[decided] * recipe.num_envs + slot) * MAX_SEATS + seats[decided],
            memory=buffer.column("memory"),
            hidden_state=buffer.column("hidden_state"),
            critic_target=critic_target,
            statistics=statistics,
            history=buffer.column("history"),
        )

    def _by_the_critic(
        self, seats: np.ndarray, rewards: np.ndarray, done: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """For each decision: its advantage, if that is known, its worth as a return, the critic's target."""
        recipe, players = self._recipe, self._games.players[:, None]
        steps, slots = np.nonzero(seats >= 0)
        size = players[slots]
        from_decider = np.where(size > _PLACES, (_PLACES + seats[steps, slots, None]) % size, _PLACES)
        each_seat = (steps[:, None], slots[:, None], from_decider)
        judged = self._buffer.joined("seat_values")
        values = np.zeros((*seats.shape, MAX_SEATS), np.float32)
        values[each_seat] = judged
        rewards = np.pad(rewards, [(0, 0), (0, 0), (0, MAX_SEATS - rewards.shape[2])])
        worth = judged[:, 0]
        if self._rules.competitive:
            rewards = (win_share(rewards, players) * (players > _PLACES) * done[..., None]).astype(np.float32)
            sizes = size[:, 0].astype(np.float32)
            worth = (sizes * worth - 1) / (sizes - 1)
        else:
            rewards *= recipe.reward_scale
        turns = np.where(seats >= 0, self._buffer.trace("turns"), -1)
        (advantage, known), (correction, _) = (
            table_advantages(turns, values, rewards, done, recipe.gamma, each)
            for each in (recipe.gae_lambda, recipe.critic_lambda)
        )
        advantage = advantage[each_seat][:, 0]
        if self._rules.competitive and not recipe.value_is_return():  # in the units of the other rewards
            advantage = advantage * sizes / (sizes - 1) * recipe.reward_scale
        return advantage, known[steps, slots], worth, judged + correction[each_seat]
