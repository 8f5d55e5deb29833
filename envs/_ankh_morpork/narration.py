"""The log of a board game.

Every sentence comes from one step of the engine, whether a seat chose it or it was forced. A reply that is
declined is a skip, and skips are silent unless they pass over a symbol, so it reads as one never offered.
"""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from morpork.envs._ankh_morpork.engine import flow
from morpork.envs._ankh_morpork.engine.actions import CARD, PAY, POWER, SKIP
from morpork.envs._ankh_morpork.engine.data import CARD_FACTS, VIMES, Ending
from morpork.envs._ankh_morpork.engine.goals import points
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import HAND
from morpork.envs._ankh_morpork.fields import fields_of, with_plain_steps
from morpork.envs._ankh_morpork.sentences import Taken, listed, public_sentences
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, PERSONALITIES
from morpork.envs._ankh_morpork.wording import goal_text
from morpork.envs._core.contract import CHANCE, OVER
from morpork.envs._core.narrator import Entry, Narrator, player
from morpork.envs._core.viewing import members

_SKIPPED = {
    "minion": "placing a minion",
    "build": "building",
    "assassinate": "the assassination",
    "calm": "removing trouble",
    "scroll": "the scroll",
}
_ENDINGS = {
    Ending.PERSONALITY: "{} begins a turn with their goal met.",
    Ending.DECK: "The deck has run out.",
    Ending.RIOTS: "The riots end the game.",
    Ending.TRUNCATED: "The game has gone on too long, and is cut short.",
}


def _cards(cards: Iterable[int]) -> str:
    return listed([CARDS[card] for card in cards]) or "no cards"


class BoardNarrator(Narrator):
    def __init__(self, states: np.ndarray) -> None:
        super().__init__(states)
        self._state = with_plain_steps(states)
        self._drawn: list[int] = []  # a draw is told once its last card is taken
        self._is_introduced = False
        self._has_played = False

    def follow(self, option: int) -> None:
        """The loop of `flow.apply`. Called from Python, the engine's rules run as Python."""
        state = self._state
        while True:
            self._take(option)
            if state.to_move == OVER:
                self._tell_ending()
                return
            flow.list_options(state)
            while not state.num_options:
                state.depth -= 1
                flow.list_options(state)
            if state.num_options > 1:
                return
            option = int(state.options[0])

    def _say(self, seat: int | None, public: str | None, secret: str = "", *told: int) -> None:
        self.entries.append(Entry(self._state.turns_begun, seat, public, dict.fromkeys(told, secret)))

    def _take(self, option: int) -> None:
        state = self._state
        step = copy(state.pending[state.depth - 1])
        # Not as they are dealt, or the log would tell whose personality was fixed.
        if not self._is_introduced and step.kind != Kind.DEAL_PERSONALITY:
            self._is_introduced = True
            for seat in range(state.num_players):
                self._say(seat, None, f"{player(seat)} is {self._identity(seat)}", seat)
        before = fields_of(self._snapshot())
        flow.take(state, option)
        if state.turns_begun != before.turns_begun:
            self.turn_ends[before.turns_begun] = before.states
            heading = f"{player(step.seat)} begins a turn."
            self.entries.append(Entry(state.turns_begun, step.seat, heading, {}, begins_turn=True))
        taken = Taken(Kind(step.kind), step, option, before, state)
        if before.to_move != CHANCE and option == SKIP:
            self._tell_skip(taken)
        elif before.to_move != CHANCE and option >= POWER:
            self._tell_power(taken)
        else:
            if taken.kind in (Kind.BEGIN_TURN, Kind.PLAY):
                self._has_played = taken.kind == Kind.PLAY
            for actor, text in public_sentences(taken):
                self._say(actor, text)
            for public, secret, *told in self._with_secrets(taken):
                self._say(step.seat, public, secret, *told)

    def _tell_skip(self, taken: Taken) -> None:
        seat, before = taken.step.seat, taken.before
        if taken.step.opens_symbol:
            symbol = CARD_FACTS[before.card]["symbols"].split()[before.symbols_begun - 1]
            self._say(seat, f"{player(seat)} skips {_SKIPPED.get(symbol, f'the {symbol}')}.")
        elif taken.kind == Kind.PLAY and not self._has_played:
            self._say(seat, f"{player(seat)} has no card to play, and passes.")

    def _tell_power(self, taken: Taken) -> None:
        seat = taken.step.seat
        gain = taken.gain(seat)
        money = f" and {'takes' if gain > 0 else 'pays'} ${abs(gain)}" if gain else ""
        self._say(seat, f"{player(seat)} uses the power of {AREAS[taken.option - POWER]}{money}.")

    def _with_secrets(self, taken: Taken) -> Iterator[tuple[str, str, *tuple[int, ...]]]:
        """What onlookers see of a step, what some seats see instead, and which seats those are."""
        kind, step, option = taken.kind, taken.step, taken.option
        seat, target = step.seat, step.target
        who, other = player(seat), player(target)
        if kind == Kind.DRAW_CARD:
            self._drawn.append(option)
            if step.number == 1 or self._state.to_move == OVER:
                drawn, self._drawn = self._drawn, []
                count = "a card" if len(drawn) == 1 else f"{len(drawn)} cards"
                yield f"{who} draws {count}.", f"{who} draws {_cards(drawn)}.", seat
        elif kind in (Kind.GIVE_ALMS, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD) and option != PAY:
            yield f"{who} gives {other} a card.", f"{who} gives {other} {CARDS[option - CARD]}.", seat, target
        elif kind in (Kind.SHOW_CARD, Kind.SHOW_SECOND_CARD):
            yield f"{who} sees a card of {other}'s.", f"{who} sees that {other} holds {CARDS[option]}.", seat
        elif kind == Kind.KEEP_CARD:
            card = CARDS[option - CARD]
            yield f"{who} takes a card from {other}.", f"{who} takes {card} from {other}.", seat, target
        elif kind == Kind.SHOW_HAND:
            yield f"{who} sees {other}'s hand.", f"{who} sees {other}'s hand: {self._hand(target)}.", seat
        elif kind == Kind.EXCHANGE_HANDS:
            swap = f"{who} and {other} exchange hands."
            hands = f"{who} now holds {self._hand(seat)}; {other} holds {self._hand(target)}."
            yield swap, f"{swap} {hands}", seat, target
        elif kind == Kind.HIDE_PERSONALITY:
            unused = taken.before.options[: taken.before.num_options].tolist()
            seen = listed([PERSONALITIES[each] for each in unused if each != option])
            look = f"{who} sees all but one of the unused personalities"
            yield f"{look}.", f"{look}: {seen}.", seat
        elif kind == Kind.NEW_PERSONALITY:
            yield f"{who} takes another personality.", f"{who} becomes {self._identity(seat)}", seat

    def _hand(self, seat: int) -> str:
        return _cards((self._state.where == HAND + seat).nonzero()[0].tolist())

    def _identity(self, seat: int) -> str:
        personality = self._state.personality[seat]
        return f"{PERSONALITIES[personality]}. {goal_text(personality, self._state.num_players)}"

    def _tell_ending(self) -> None:
        state = self._state
        seats = range(state.num_players)
        self._say(None, _ENDINGS[state.ending].format(player(state.turn)))
        is_on_points = state.ending == Ending.RIOTS or (
            state.ending == Ending.DECK and VIMES not in state.personality
        )
        for seat in seats:
            score = f", with {points(state, seat)} points" if is_on_points else ""
            self._say(seat, f"{player(seat)} was {PERSONALITIES[state.personality[seat]]}{score}.")
        winners = [player(seat) for seat in members(state.winners, seats)]
        self._say(None, f"{listed(winners)} {'wins' if len(winners) == 1 else 'share the win'}.")
