"""Playing one agent against others, in each seat in turn on the same deals."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._sitting import Sitting, Watcher
from morpork.common import InputError
from morpork.envs import BatchEnv, BatchStep, Record
from morpork.envs.internal import (
    Agent,
    BadAnswers,
    Rules,
    play_deal,
    win_share,
)

# The agent's personality, or that and then those of the seats to its left. None is left to the deal.
Casting = str | Sequence[str | None] | None


class Outcomes(NamedTuple):
    """An entry for each game, as it went for the agent being measured."""

    deal: np.ndarray
    seat: np.ndarray
    score: np.ndarray  # its share of the win in a competitive game, and otherwise its return
    ending: np.ndarray
    personality: np.ndarray  # the one that it was dealt
    final_personality: np.ndarray  # the one that it held at the end
    decisions: np.ndarray  # that it made
    illegal_answers: np.ndarray  # among them, each replaced by a random move
    others_illegal_answers: np.ndarray


class Finished(NamedTuple):
    """All that it takes to play a game again on its deal."""

    actions: Sequence[int]
    illegal_answers: Sequence[int]  # of the agent, and of the others


def game_numbers(games: range, players: int, shares_deals: bool) -> list[int]:
    """For `play_games`. The agent takes the seats in turn: of one deal, or else each of a new deal."""
    return list(games) if shares_deals else [game * players + game % players for game in games]


def play_games(
    agent: Agent,
    others: Sequence[Agent],
    rules: Rules,
    seed: int,
    games: Sequence[int],
    personality: Casting = None,
    *,
    forgives: bool = False,
    finished: Mapping[int, Finished] | None = None,
    on_record: Callable[[int, Record, Finished], None] | None = None,
    names: Sequence[str] = (),
    before_step: Watcher | None = None,
) -> Outcomes:
    """With n players, game number g is deal g // n with the agent in seat g % n.

    If it `forgives`, an illegal answer is counted, and a random move is made in its place.
    Games that were `finished` before, by their places among `games`, are played as they were. The agents are
    asked about those too unless all are, since each one's generator serves all the games.
    As each game ends, `on_record` is given its place and its record, in which the agent and the others are
    called `names`.
    """
    players, agents, finished = rules.num_players, [agent, *others], finished or {}
    deal, seat = np.divmod(np.array(games), players)
    castings = [_by_seat(personality, own, players) for own in seat[:players]]
    sitting = Sitting(rules, seed, deal, [*agents, before_step], personalities=personality and castings)
    decisions = np.zeros(len(games), np.int64)
    taken: list[list[int]] = [[] for _ in games] if on_record else []
    referee = _Referee(seed, games, forgives, finished)

    def seated(seats: np.ndarray, slots: Any) -> np.ndarray:
        """Which agent sits there: 0 for the one measured. Opponents move along a seat with each deal."""
        places = (seats - seat[slots]) % players
        return np.where(places == 0, 0, 1 + (places - 1 + deal[slots]) % max(len(others), 1))

    def record_of(slot: int) -> Record:
        record = Record(
            rules.name,
            personalities=castings[slot % players],
            names=[names[each] for each in seated(np.arange(players), slot)] if names else None,
            **rules.options(),
        )
        play_deal(record, seed, deal[slot], taken[slot])
        return record

    refusal, is_asking = None, len(finished) < len(games)
    while len(slots := sitting.playing):
        whose, bad = seated(sitting.to_move, slots), BadAnswers()
        actions = sitting.ask(agents, whose, bad) if is_asking else np.zeros_like(slots)
        decisions[slots] += whose == 0
        if not (stands := referee.review(actions, slots, whose, sitting.step)).all():
            error = _refusal(sitting.batch, slots[~stands][0], actions[~stands][0], bad)
            if not on_record:
                raise error
            refusal = refusal or error  # raised at the end, so that the other games are finished and kept
            actions, slots = actions[stands], slots[stands]
            sitting.playing = slots
        if before_step:
            before_step(sitting, actions)
        sitting.take(actions)
        if on_record:
            for slot, action in zip(slots.tolist(), actions.tolist(), strict=True):
                taken[slot].append(action)
            for slot in np.flatnonzero(sitting.step.done).tolist():
                on_record(slot, record_of(slot), Finished(taken[slot], referee.illegal[slot].tolist()))
    if refusal:
        raise refusal
    own = np.arange(len(games)), seat
    returns, dealt, final = (
        sitting.returns[own],
        sitting.dealt_personalities[own],
        sitting.final_personalities[own],
    )
    # Rounded, because rewards are float32 and a third is not exact.
    score = win_share(returns, players).round(6) if rules.competitive else returns
    return Outcomes(deal, seat, score, sitting.endings, dealt, final, decisions, *referee.illegal.T)


class _Referee:
    """Has the last word on each action."""

    def __init__(
        self, seed: int, games: Sequence[int], forgives: bool, finished: Mapping[int, Finished]
    ) -> None:
        self._seed, self._games, self._forgives = seed, games, forgives
        self._scripts = {slot: iter(game.actions) for slot, game in finished.items()}
        self.illegal = np.zeros((len(games), 2), np.int64)  # answers, as `Finished` counts them
        for slot, game in finished.items():
            self.illegal[slot] = game.illegal_answers

    def review(
        self, actions: np.ndarray, slots: np.ndarray, whose: np.ndarray, step: BatchStep
    ) -> np.ndarray:
        """Changes the actions in place, and says which of them stand."""
        for place in np.flatnonzero(np.isin(slots, list(self._scripts))) if self._scripts else ():
            actions[place] = next(self._scripts[slots[place]], -1)
        in_range = actions % step.action_mask.shape[1]
        stands = (in_range == actions) & (step.action_mask[slots, in_range] != 0)
        for place in np.flatnonzero(~stands):
            # A script that fails is of another deal. It is played out, and then its record shows that.
            if self._forgives or slots[place] in self._scripts:
                actions[place] = self._random_move(slots[place], whose[place], step.action_mask)
                stands[place] = True
        return stands

    def _random_move(self, slot: int, agent: int, masks: np.ndarray) -> int:
        """It depends on nothing outside its own game."""
        self.illegal[slot, min(agent, 1)] += 1
        rng = np.random.default_rng([self._seed, self._games[slot], self.illegal[slot].sum()])
        return int(rng.choice(np.flatnonzero(masks[slot])))


def _refusal(batch: BatchEnv, slot: int, action: int, bad: BadAnswers) -> InputError:
    try:
        batch.games().game(slot).apply(int(action))
    except InputError as error:
        return bad.get(slot, error)
    raise AssertionError("the action is legal")


def _by_seat(personality: Casting, seat: int, players: int) -> list[str | None] | None:
    """For each seat, when the agent has this one."""
    if personality is None:
        return None
    from_agent = [personality] if isinstance(personality, str) else list(personality)
    from_agent += [None] * (players - len(from_agent))
    return [from_agent[(other - seat) % players] for other in range(players)]
