"""Set positions of the board game, played on by the names of actions.

    table = Position(hands={0: ["Groat"]}, minions={"Dimwell": [1]})
    table.do("play Groat", "place a minion in Longwall")

What is not mentioned is absent: the board is empty, and no event is left to draw. After every step the
invariants are checked, and the deciding seat's view must come back unchanged from `from_view`.
"""

import csv
import re
from importlib import resources

import numpy as np
import pytest

from morpork.envs._ankh_morpork.engine.effects.personalities import give_personality
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.state import DECK, DISCARDS, HAND, LOAN, PENALTY
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.opening import blank_state
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES
from morpork.envs._core.game import Game, from_view
from morpork.envs._core.rules import make_rules
from support.ankh_morpork_invariants import Invariant, broken_invariant

_CARD_FILE = resources.files("morpork.envs._ankh_morpork.engine") / "cards.csv"
PRINTED = {card["name"]: card for card in csv.DictReader(_CARD_FILE.read_text("utf-8").splitlines())}
LORDS = ["Lord Selachii", "Lord Rust", "Lord de Worde"]
NO_LORD_FIRST = ["Commander Vimes", *LORDS]  # for a player 0 who controls too many areas to be a Lord
FILLER = ["Groat", "Hex", "Modo", "Mr Gryle", "Librarian"]  # a full hand, of which none is an interrupt


def each_card(effect):
    """Runs a test with every card that has the effect. A test checks that no effect lacks such a test."""
    cards = [name for name, card in PRINTED.items() if card["effect"].partition(" ")[0] == effect]
    assert cards, effect
    return pytest.mark.parametrize("card", cards)


def minion(seat, area):
    return f"player_{seat}'s minion in {area}"


def roll(area):
    return f"roll {AREAS.number(area) + 1}"


class Table:
    """A game, with short ways to move it on and to read it."""

    def __init__(self, game):
        self.game = game
        self.seats = range(game.num_players)
        self._views = {}
        self._check()

    def do(self, *names):
        """Takes each option in turn. A few whole words will do, if only one option has them."""
        for name in names:
            if not self._matching(name):
                self.draw()
            matches = self._matching(name)
            assert len(matches) == 1, f"{name!r} must pick one of {sorted(self.options)} for {self.to_move}"
            self.apply(matches[0])
        return self

    def draw(self):
        """Lets whoever is drawing from the deck finish, and avoids dealing interrupts."""
        while outcomes := self._matching(r"draws(?!.* from the discards)", is_pattern=True):
            self.apply(min(outcomes, key=lambda card: PRINTED[CARDS[card]]["symbols"] == "interrupt"))
        return self

    def play(self, card, *names):
        return self.do(f"play {card}", *names)

    def scroll(self, card, *names):
        """Plays a card and passes over the symbols before its scroll."""
        self.play(card)
        while self.view()["this_turn"]["symbols_begun"] <= PRINTED[card]["symbols"].split().index("scroll"):
            assert self.view()["this_turn"]["card"] == card, "the scroll had nothing to offer"
            self.do("draw a random event" if "draw a random event" in self.options else "skip")
        return self.do(*names)

    def apply(self, option):
        self.game.apply(option)
        self._check()

    def _named_options(self):
        options = self.game.legal_actions() or [outcome for outcome, _ in self.game.chance_outcomes()]
        return {self.game.action_name(option): option for option in options}

    def _matching(self, name, is_pattern=False):
        options = self._named_options()
        if name in options:
            return [options[name]]
        pattern = re.compile(name if is_pattern else rf"(?<!\w){re.escape(name)}(?!\w)")
        return [option for text, option in options.items() if pattern.search(text)]

    def _check(self):
        broken = broken_invariant(fields_of(self.game._states), self.game._rules.plain_setup)
        assert not broken, Invariant(broken).name
        if self.to_move >= 0:
            view = self.view(self.to_move)
            assert from_view(view, np.random.default_rng(0)).view(self.to_move) == view

    def view(self, seat=0):
        key = (seat, self.game._states.tobytes())
        if key not in self._views:
            self._views[key] = self.game.view(seat)
        return self._views[key]

    def hand(self, seat):
        return set(self.view(seat)["hand"])

    def each_player(self, key, viewer=0):
        return [player[key] for player in self.view(viewer)["players"]]

    def _by_area(self, key):
        return {area["name"]: area[key] for area in self.view()["areas"] if np.any(area[key])}

    @property
    def to_move(self):
        return self.game.to_move

    @property
    def options(self):
        return set(self._named_options())

    @property
    def areas_offered(self):
        """The areas with which the options' names end."""
        options = self.options
        return {area for area in AREAS if any(name.endswith(area) for name in options)}

    @property
    def powers_offered(self):
        return {area for area in AREAS if f"use the power of {area}" in self.options}

    @property
    def turn(self):
        return self.view()["turn"]

    @property
    def money(self):
        return self.each_player("money")

    @property
    def hand_sizes(self):
        return self.each_player("hand_size")

    @property
    def discard(self):
        return self.view()["discard"]

    @property
    def minions(self):
        return self._by_area("minions")

    @property
    def trolls(self):
        return self._by_area("trolls")

    @property
    def demons(self):
        return self._by_area("demons")

    @property
    def trouble(self):
        return set(self._by_area("trouble"))

    @property
    def retired(self):
        return set(self._by_area("retired"))

    @property
    def buildings(self):
        areas = self.view()["areas"]
        return {area["name"]: area["building"] for area in areas if area["building"] is not None}

    @property
    def outcome(self):
        """The winners and the reason, or None while the game goes on."""
        result = self.view()["result"]
        return result and (result["winners"], result["reason"])


class Position(Table):
    """The start of a turn. Lists by seat may be short; the rest of such a list is 0, or $10."""

    def __init__(
        self,
        players=3,
        *,
        turn=0,
        turn_number=1,
        personalities=(*LORDS, "Lord Vetinari"),
        money=(),
        minions=None,
        trolls=None,
        demons=None,
        trouble=(),
        buildings=None,
        retired=(),
        events_left=(),
        rules=None,
        **cards,
    ):
        rules = make_rules("ankh_morpork", num_players=players, rules=rules)
        states = blank_state(rules.ruleset, players)
        state = fields_of(states)
        state.turn, state.turns_begun = turn, turn_number - 1
        for seat, name in enumerate(personalities[:players]):
            give_personality(state, rules.plain_setup, seat, PERSONALITIES.number(name))
        state.money[:players] = [*money, *[10] * players][:players]
        for area, counts in (minions or {}).items():
            state.minions[AREAS.number(area), : len(counts)] = counts
        for owner, counts in enumerate((trolls, demons), 4):
            for area, count in (counts or {}).items():
                state.minions[AREAS.number(area), owner] = count
        for area, seat in (buildings or {}).items():
            state.building[AREAS.number(area)] = seat
        state.trouble = sum(1 << AREAS.number(area) for area in trouble)
        state.retired = sum(1 << AREAS.number(area) for area in retired)
        state.past_events = rules.plain_setup.events & ~sum(
            1 << EVENTS.number(event) for event in events_left
        )
        _place_cards(state, **cards)
        complete(states, rules.setup)
        super().__init__(Game(rules, states))


def _place_cards(state, hands=None, loans=None, penalties=None, discard=(), deck=None):
    """The other cards are in the deck, or are discarded if `deck` is given or the green ones must be gone."""
    places = dict.fromkeys(discard, DISCARDS) | dict.fromkeys(deck or (), DECK)
    for first, by_seat in ((HAND, hands), (LOAN, loans), (PENALTY, penalties)):
        for seat, cards in (by_seat or {}).items():
            assert places.keys().isdisjoint(cards)
            places |= dict.fromkeys(cards, first + seat)
    is_late = any(PRINTED[card]["deck"] == "brown" for card in places)
    for card, name in enumerate(CARDS):
        is_gone = deck is not None or (is_late and PRINTED[name]["deck"] == "green")
        if state.where[card] == DECK:
            state.where[card] = places.get(name, DISCARDS if is_gone else DECK)
        if state.where[card] == DISCARDS:
            state.discarded_at[card] = state.discard_clock
            state.discard_clock += 1
