"""PPO for the champion's network, with a critic that sees the hidden state and values every seat at once.

So a decision is judged by what follows it at the table, turn by turn, and not only at the seat's next one.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._champion.features import NUM_GOALS
from morpork.agents._champion.network import SECRETS_SHAPE, BoardNetwork, read_secrets
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.rules import win_share
from morpork.training._advantages import TableTick, table_advantages
from morpork.training._decisions import Decisions
from morpork.training._ppo import means, policy_and_value_loss, policy_terms
from morpork.training._recipe import CriticRecipe
from morpork.training._soap import Soap
from morpork.training._tables import Tables


class Rollout(NamedTuple):
    """A row for each of the learner's decisions."""

    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    log_probability: np.ndarray
    advantage: np.ndarray
    value: np.ndarray  # the critic's, as a return, for the policy's own estimate to learn
    secrets: np.ndarray
    target: np.ndarray  # each player's chance to win, counted from the seat that decides
    usable: np.ndarray  # the rows that have an advantage


class _Passes(nn.Module):
    """Both of an update's passes in one call, as DistributedDataParallel needs."""

    def __init__(self, network: BoardNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, for_policy: Tensor, for_critic: Tensor, secrets: Tensor) -> tuple[Tensor, ...]:
        """The policy's logits and value, the critic's log chances, and the belief's loss."""
        features = self.network.reader(for_critic)
        belief = self.network.belief.logits(features).log_softmax(1)
        chances = self.network.critic(features, belief.detach().exp(), secrets).log_softmax(0).T
        belief_loss = -(belief * secrets[:, :, :NUM_GOALS].permute(1, 2, 0)).sum() / features.seated.sum()
        return *self.network(for_policy), chances, belief_loss


class CriticPpo:
    """Has the methods of `Ppo`."""

    def __init__(self, recipe: CriticRecipe, network: BoardNetwork, tables: Tables) -> None:
        self._recipe, self._network, self._tables = recipe, network, tables
        self.model: nn.Module = _Passes(network)
        self.optimizer = Soap(network.parameters(), recipe.weight_decay)
        self._decisions = Decisions(recipe, network)
        self._secrets = np.zeros((len(self._decisions.observations), *SECRETS_SHAPE), np.float32)

    @torch.inference_mode()
    def _predict(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        network = self._network
        seen = network.perceive(torch.from_numpy(self._decisions.observations[rows]).to(network.device))
        chances = network.critic(*seen, torch.from_numpy(self._secrets[rows]).to(network.device)).softmax(0)
        return network.policy(*seen)[0].T.contiguous().cpu().numpy(), chances.T.cpu().numpy()

    def collect(self, rng: np.random.Generator, progress: float) -> Rollout:
        recipe, tables, decisions = self._recipe, self._tables, self._decisions
        players = tables.players[:, None]
        ticks = []
        decisions.clear()
        while decisions.count < recipe.rollout:
            step, slots = tables.step, tables.learner_slots()
            rows = decisions.add(step, slots)
            self._secrets[rows] = read_secrets(tables.batch._states, slots)
            places = np.arange(MAX_SEATS)
            seats = np.where(
                places < players[slots], (places + step.to_move[slots, None]) % players[slots], places
            )
            turns = tables.batch._states["turns_begun"][slots]
            logits, chances = self._predict(rows)
            step = tables.advance(decisions.choose(rows, logits, rng))
            returns = np.pad(step.rewards, [(0, 0), (0, MAX_SEATS - step.rewards.shape[1])])
            shares = win_share(returns, players) * (places < players)
            ticks.append(TableTick(slots, turns, seats, chances, shares.astype(np.float32), step.done.copy()))

        advantage, known = table_advantages(ticks, recipe.gae_lambda)
        chances = np.concatenate([tick.chances for tick in ticks])
        target = chances + table_advantages(ticks, recipe.critic_lambda)[0]
        sizes = tables.players[np.concatenate([tick.slots for tick in ticks])].astype(np.float32)
        return Rollout(
            *decisions.columns(),
            advantage[:, 0],
            (sizes * chances[:, 0] - 1) / (sizes - 1),
            self._secrets[: decisions.count],
            target,
            np.flatnonzero(known),
        )

    def update(self, rollout: Rollout, rng: np.random.Generator, progress: float) -> dict[str, float]:
        """The policy trains on the decisions that mattered most, and the critic on a random few."""
        recipe, network, usable = self._recipe, self._network, rollout.usable
        by_size = usable[np.argsort(-np.abs(rollout.advantage[usable]))]
        telling = by_size[: max(int(recipe.policy_share * len(usable)), recipe.minibatches)]
        normalised = rollout.advantage / (rollout.advantage[telling].std() + 1e-8)
        policy_columns = (*rollout[:4], normalised, rollout.value)
        critic_columns = (rollout.observation, rollout.secrets, rollout.target)

        def taken(columns: tuple[np.ndarray, ...], rows: np.ndarray) -> list[Tensor]:
            return [torch.from_numpy(column.take(rows, 0)).to(network.device) for column in columns]

        steps = []
        for _ in range(recipe.epochs):
            sample = rng.permutation(usable)[
                : max(int(recipe.critic_share * len(usable)), recipe.minibatches)
            ]
            parts = [np.array_split(rows, recipe.minibatches) for rows in (rng.permutation(telling), sample)]
            for policy_rows, critic_rows in zip(*parts, strict=True):
                for_policy, mask, action, log_probability, advantage, worth = taken(
                    policy_columns, policy_rows
                )
                for_critic, secrets, target = taken(critic_columns, critic_rows)
                logits, value, log_chances, belief_loss = self.model(for_policy, for_critic, secrets)
                terms = policy_terms(logits, mask, action, log_probability, advantage, recipe.clip)
                terms["value_loss"] = (value - worth).square().mean()
                terms["critic_loss"] = -(log_chances * target).sum(1).mean()
                terms["belief_loss"] = belief_loss
                self.optimizer.zero_grad()
                (
                    policy_and_value_loss(terms, recipe, progress) + terms["critic_loss"] + belief_loss
                ).backward()
                terms["grad_norm"], *_ = [
                    nn.utils.clip_grad_norm_(part.parameters(), recipe.max_grad_norm, foreach=True)
                    for part in (network.policy, network.critic, network.belief)
                ]
                self.optimizer.step()
                steps.append(terms)
        return means(steps)
