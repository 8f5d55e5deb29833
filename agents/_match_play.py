"""Playing one agent against others, in each seat in turn on the same deals."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from morpork.common import InputError
from morpork.envs import BatchEnv, Record
from morpork.envs.internal import Agent, Rules, ask_each, keep_logs, play_deal, reset_to, win_share


class Outcomes(NamedTuple):
    """An entry for each game, as it went for the agent being measured."""

    deal: np.ndarray
    seat: np.ndarray
    score: np.ndarray  # its share of the win in a competitive game, and otherwise its return
    ending: np.ndarray
    personality: np.ndarray  # the one that it was dealt
    final_personality: np.ndarray  # the one that it held at the end

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def game_numbers(games: range, players: int, shares_deals: bool) -> list[int]:
    """For `play_games`. The agent takes the seats in turn: of one deal, or else each of a new deal."""
    return list(games) if shares_deals else [game * players + game % players for game in games]


def play_games(
    agent: Agent,
    others: Sequence[Agent],
    rules: Rules,
    seed: int,
    games: Sequence[int],
    personality: str | None = None,
    *,
    on_record: Callable[[int, Record], None] | None = None,
    names: Sequence[str] = (),
    before_step: Callable[[BatchEnv, np.ndarray, np.ndarray], None] | None = None,
) -> Outcomes:
    """With n players, game number g is deal g // n with the agent in seat g % n.

    As each game ends, `on_record` is given its place among `games` and its record, in which the agent and the
    others are called `names`.
    `before_step` is given the batch, the actions that are about to be taken, and their slots.
    """
    players = rules.num_players
    deal, seat = np.divmod(np.array(games), players)
    options: dict[str, Any] = rules.options()
    if personality is not None:
        options["personalities"] = [_casting(personality, own, players) for own in seat[:players]]
    # The agents are the slow part, and their threads would contend with the batch's.
    batch = BatchEnv(rules.env_id(), len(games), threads=1, copy=False, **options)
    keep_logs(batch, [agent, *others])
    step = reset_to(batch, seed, deal)
    playing = np.arange(len(games))
    dealt, final = batch.dealt_personalities[playing, seat], np.zeros(len(games), np.int64)
    returns, ending = np.zeros(len(games)), np.zeros(len(games), np.int64)
    taken: list[list[int]] = [[] for _ in games] if on_record else []

    def seated(seats: np.ndarray, slots: Any) -> np.ndarray:
        """Which agent sits there: 0 for the one measured. Opponents move along a seat with each deal."""
        places = (seats - seat[slots]) % players
        return np.where(places == 0, 0, 1 + (places - 1 + deal[slots]) % max(len(others), 1))

    def record_of(slot: int) -> Record:
        record = Record(
            rules.name,
            personalities=None if personality is None else _casting(personality, seat[slot], players),
            names=[names[each] for each in seated(np.arange(players), slot)] if names else None,
            **rules.options(),
        )
        play_deal(record, seed, deal[slot], taken[slot])
        return record

    refusal = None
    while len(playing):
        actions = ask_each([agent, *others], seated(step.to_move[playing], playing), batch, step, playing)
        if on_record and not (is_legal := _are_legal(actions, step.action_mask[playing])).all():
            try:
                batch.step(actions, playing)
            except InputError as error:  # raised at the end, so that the other games are finished and kept
                refusal = refusal or error
            actions, playing = actions[is_legal], playing[is_legal]
        if before_step:
            before_step(batch, actions, playing)
        step = batch.step(actions, playing)
        if on_record:
            for slot, action in zip(playing.tolist(), actions.tolist(), strict=True):
                taken[slot].append(action)
            for slot in np.flatnonzero(step.done).tolist():
                on_record(slot, record_of(slot))
        returns[playing] += step.rewards[playing, seat[playing]]
        ending[step.done] = step.ending[step.done]
        final[step.done] = step.personalities[step.done, seat[step.done]]
        playing = playing[~step.done[playing]]
    if refusal:
        raise refusal
    # Rounded, because rewards are float32 and a third is not exact.
    score = win_share(returns, players).round(6) if rules.competitive else returns
    return Outcomes(deal, seat, score, ending, dealt, final)


def _are_legal(actions: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return (masks.astype(bool) & (actions[:, None] == np.arange(masks.shape[1]))).any(axis=1)


def _casting(personality: str, seat: int, players: int) -> list[str | None]:
    return [personality if other == seat else None for other in range(players)]
