"""The log of a board game.

Every sentence comes from one step of the engine, whether a seat chose it or it was forced. A reply that is
declined is a skip, and skips are silent unless they pass over a symbol, so it reads as one never offered.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from morpork.envs._ankh_morpork.changes import Ledger
from morpork.envs._ankh_morpork.engine import flow
from morpork.envs._ankh_morpork.engine.actions import CARD, PAY, POWER, SKIP
from morpork.envs._ankh_morpork.engine.data import Ending
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import HAND, NONE
from morpork.envs._ankh_morpork.entries import Taken, naming
from morpork.envs._ankh_morpork.fields import fields_of, plain_step
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.sentences import listed, public_sentences
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, KINDS, PERSONALITIES, Data
from morpork.envs._ankh_morpork.wording import goal_text
from morpork.envs._ankh_morpork.writing.entry import ending, prompt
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
_BOOKKEEPING = (Kind.NEXT_SYMBOL, Kind.END_TURN)  # half of all steps, and nothing is said of them
_WITH_SECRETS = {
    *(
        Kind.DRAW_CARD,
        Kind.GIVE_ALMS,
        Kind.GIVE_CARDS,
        Kind.GIVE_SOLD_CARD,
        Kind.SHOW_CARD,
        Kind.SHOW_SECOND_CARD,
    ),
    *(Kind.KEEP_CARD, Kind.SHOW_HAND, Kind.EXCHANGE_HANDS, Kind.HIDE_PERSONALITY, Kind.NEW_PERSONALITY),
}


class _Secret(NamedTuple):
    """What onlookers see of a step, and what the seats that are `told` see instead."""

    public: str | None
    data: Data
    told: tuple[int, ...]
    text: str
    secret_data: Data


def _cards(cards: Iterable[int]) -> str:
    return listed([CARDS[card] for card in cards]) or "no cards"


class BoardNarrator(Narrator):
    def __init__(self, states: np.ndarray, ruleset: Ruleset, kernels: Any) -> None:
        super().__init__(states)
        self._state = fields_of(states)
        self._setup = ruleset.setup(self._state.num_players)
        self._stepwise = ruleset.setups(self._state.num_players).copy()
        self._stepwise["stepwise"] = True
        self._kernels = kernels
        self._ledger = Ledger()
        self._drawn: list[int] = []  # a draw is told once its last card is taken
        self._is_introduced = False
        self._has_played = False

    def follow(self, option: int) -> None:
        state = self._state
        while True:
            self._take(option)
            if state.to_move == OVER:
                self._tell_ending()
                return
            if not flow.is_forced(state):
                return
            option = int(state.options[0])

    def _say(self, seat: int | None, text: str, data: Data, begins_turn: bool = False) -> None:
        self.entries.append(Entry(self._state.turns_begun, seat, text, {}, begins_turn, data))

    def _say_of_step(self, seat: int | None, text: str, data: Data) -> None:
        event = self._state.event
        self._say(seat, text, data if event == NONE else data | {"during": EVENTS[event]})

    def _confide(self, seat: int, line: _Secret) -> None:
        told = dict.fromkeys(line.told, line.text)
        self.entries.append(
            Entry(self._state.turns_begun, seat, line.public, told, False, line.data, line.secret_data)
        )

    def _take(self, option: int) -> None:
        state = self._state
        step = plain_step(state, state.depth - 1)
        # Not as they are dealt, or the log would tell whose personality was fixed.
        if not self._is_introduced and step.kind != Kind.DEAL_PERSONALITY:
            self._is_introduced = True
            for seat in range(state.num_players):
                self._confide(seat, self._personality(seat, "is", None))
        if step.kind in _BOOKKEEPING:
            self._kernels.apply(self.states, self._stepwise, option)
            return
        before, told = fields_of(self._snapshot()), len(self.entries)
        self._kernels.apply(self.states, self._stepwise, option)
        self._tell(Taken(KINDS[step.kind], step, option, before, state, self._setup))
        if len(self.entries) > told and (changes := self._ledger.catch_up(state)):
            last = self.entries[-1]
            self.entries[-1] = last._replace(data={**last.data, "changes": changes})

    def _tell(self, taken: Taken) -> None:
        kind, step, option, before, after, _ = taken
        if kind == Kind.BEGIN_TURN and after.to_move != OVER:
            self.turn_ends[before.turns_begun] = before.states
            self._say(step.seat, f"{player(step.seat)} begins a turn.", {"kind": "turn"}, begins_turn=True)
        if option == SKIP and before.to_move != CHANCE:
            self._tell_skip(taken)
        elif option >= POWER and before.to_move != CHANCE:
            self._tell_power(taken)
        else:
            if kind in (Kind.BEGIN_TURN, Kind.PLAY):
                self._has_played = kind == Kind.PLAY
            for line in public_sentences(taken):
                self._say_of_step(*line)
            if secret := self._secret(taken):
                self._confide(step.seat, secret)

    def _tell_skip(self, taken: Taken) -> None:
        seat, before = taken.step.seat, taken.before
        if taken.step.opens_symbol:
            about = prompt(before, self._setup)
            symbol, reason = about["symbol"], {key: about[key] for key in ("reason", "why") if key in about}
            data = {"kind": "unusable" if reason else "skip", "card": CARDS[before.card], "symbol": symbol}
            self._say(seat, f"{player(seat)} skips {_SKIPPED.get(symbol, f'the {symbol}')}.", data | reason)
        elif taken.kind == Kind.PLAY and not self._has_played:
            self._say(seat, f"{player(seat)} has no card to play, and passes.", {"kind": "pass"})

    def _tell_power(self, taken: Taken) -> None:
        seat, area = taken.step.seat, AREAS[taken.option - POWER]
        gain = taken.gain(seat)
        money = f" and {'takes' if gain > 0 else 'pays'} ${abs(gain)}" if gain else ""
        self._say(seat, f"{player(seat)} uses the power of {area}{money}.", {"kind": "power", "area": area})

    def _secret(self, taken: Taken) -> _Secret | None:
        kind, step, option = taken.kind, taken.step, taken.option
        if kind not in _WITH_SECRETS:
            return None
        seat, target = step.seat, step.target
        who, other, alone, both = player(seat), player(target), (seat,), (seat, target)
        match kind:
            case Kind.DRAW_CARD:
                self._drawn.append(option)
                if step.number == 1 or self._state.to_move == OVER:
                    drawn, self._drawn = self._drawn, []
                    count = "a card" if len(drawn) == 1 else f"{len(drawn)} cards"
                    data = {"kind": "draw", "amount": len(drawn)}
                    return _Secret(
                        f"{who} draws {count}.", data, alone, f"{who} draws {_cards(drawn)}.", naming(*drawn)
                    )
            case Kind.GIVE_ALMS | Kind.GIVE_CARDS | Kind.GIVE_SOLD_CARD if option != PAY:
                text, data = (
                    f"{who} gives {other} {CARDS[option - CARD]}.",
                    {"kind": "give", "player": target},
                )
                return _Secret(f"{who} gives {other} a card.", data, both, text, naming(option - CARD))
            case Kind.SHOW_CARD | Kind.SHOW_SECOND_CARD:
                text = f"{who} sees that {other} holds {CARDS[option]}."
                data = {"kind": "see", "player": target, "amount": 1}
                return _Secret(f"{who} sees a card of {other}'s.", data, alone, text, naming(option))
            case Kind.KEEP_CARD:
                text, data = (
                    f"{who} takes {CARDS[option - CARD]} from {other}.",
                    {"kind": "keep", "player": target},
                )
                return _Secret(f"{who} takes a card from {other}.", data, both, text, naming(option - CARD))
            case Kind.SHOW_HAND:
                look, hand = f"{who} sees {other}'s hand", self._hand(target)
                data = {"kind": "see", "player": target}
                return _Secret(f"{look}.", data, alone, f"{look}: {_cards(hand)}.", naming(*hand))
            case Kind.EXCHANGE_HANDS:
                swap, own, theirs = f"{who} and {other} exchange hands.", self._hand(seat), self._hand(target)
                text = f"{swap} {who} now holds {_cards(own)}; {other} holds {_cards(theirs)}."
                # `amount` is how many of the `cards`, from the first, this seat now holds.
                data = {"kind": "swap_hands", "player": target, "amount": len(own)}
                return _Secret(swap, data, both, text, naming(*own, *theirs))
            case Kind.HIDE_PERSONALITY:
                unused = taken.before.options[: taken.before.num_options].tolist()
                seen = [PERSONALITIES[each] for each in unused if each != option]
                look = f"{who} sees all but one of the unused personalities"
                text = f"{look}: {listed(seen) or 'none'}."
                return _Secret(f"{look}.", {"kind": "see"}, alone, text, {"personalities": seen})
            case Kind.NEW_PERSONALITY:
                return self._personality(seat, "becomes", f"{who} takes another personality.")
        return None

    def _hand(self, seat: int) -> list[int]:
        return (self._state.where == HAND + seat).nonzero()[0].tolist()

    def _personality(self, seat: int, verb: str, veiled: str | None) -> _Secret:
        held = self._state.personality[seat]
        text = f"{player(seat)} {verb} {PERSONALITIES[held]}. {goal_text(self._setup, held)}"
        data, named = {"kind": "personality"}, {"personality": PERSONALITIES[held]}
        if self._setup.open_personalities:
            return _Secret(text, data | named, (), text, {})
        return _Secret(veiled, data, (seat,), text, named)

    def _tell_ending(self) -> None:
        state = self._state
        seats, decided = range(state.num_players), ending(state, self._setup)
        by_whom = {"player": state.turn} if decided["by"] == "goal" else {}
        self._say(
            None,
            _ENDINGS[state.ending].format(player(state.turn)),
            {"kind": "ending", "by": decided["by"], **by_whom},
        )
        for seat, score in enumerate(decided["scores"]):
            name = PERSONALITIES[state.personality[seat]]
            data = {"kind": "reveal", "personality": name}
            if decided["by"] in ("points", "tie_break", "shared"):
                self._say(
                    seat,
                    f"{player(seat)} was {name}, with {score['points']} points.",
                    data | {"amount": score["points"]},
                )
            else:
                self._say(seat, f"{player(seat)} was {name}.", data)
        winners = members(state.winners, seats)
        verb = "wins" if len(winners) == 1 else "share the win"
        self._say(
            None, f"{listed([player(seat) for seat in winners])} {verb}.", {"kind": "win", "winners": winners}
        )
