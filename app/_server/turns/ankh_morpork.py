"""Following a turn of the board game.

`Game.apply` passes over the steps that have one option or none, and which those are depends on the rivals'
hands. So this takes the engine's steps one at a time, by running the rules' source as Python.
"""

import re
from collections.abc import Sequence

from morpork._server.turns.prompts import Option, Prompt, Walk, prompt
from morpork._server.turns.unseen import Unseen
from morpork.common import InputError, quoted
from morpork.envs import Game
from morpork.envs.internal import CHANCE, State, described, rules_of, states_of
from morpork.envs.internal.board_engine import (
    HAND,
    NONE,
    Step,
    conditions_met,
    has,
    list_options,
    move_card,
    take,
)
from morpork.envs.internal.board_game import (
    AREA,
    AREAS,
    CARD,
    CARDS,
    EVENTS,
    INTERRUPTS,
    NUM_DECISION_KINDS,
    PAY,
    PERSONALITIES,
    SKIP,
    YES,
    Kind,
    fields_of,
    player_name,
)

# Only the step's own seat sees how these fall.
_PRIVATE = (Kind.DRAW_CARD, Kind.DEAL_PERSONALITY, Kind.HIDE_PERSONALITY, Kind.NEW_PERSONALITY)
# The options of these are the target's cards, as chance outcomes.
_SHOWING = (Kind.SHOW_CARD, Kind.SHOW_SECOND_CARD)
# Only the step's seat and its target see which card it is.
_FACE_DOWN = (*_SHOWING, Kind.KEEP_CARD, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD)
_CARD_NAME = re.compile(
    rf"\b(?:{'|'.join(map(re.escape, sorted(CARDS, key=len, reverse=True)))})(?!\w)", re.I
)


class BoardGameWalk:
    def __init__(self, game: Game, seat: int, personalities: Sequence[str] | None = None) -> None:
        self._game = game
        self._seat = seat
        self._state = fields_of(states_of(game))
        self._setup = rules_of(game).plain_setup  # type: ignore[attr-defined]
        self._unseen = Unseen(self._state, self._setup, seat)
        self._rivals = [other for other in range(game.num_players) if other != seat]
        self._told = None if personalities is None else [PERSONALITIES.number(each) for each in personalities]
        if self._told is not None and not len(self._told) == len(set(self._told)) == game.num_players:
            raise InputError(f"personalities: give a different one for each of the {game.num_players} seats")

    def turn(self) -> Walk[None]:
        """Ends with the next turn just begun, or with the game."""
        state = self._state
        while not self._game.is_terminal:
            step = state.pending[state.depth - 1]
            list_options(state, self._setup)
            if self._told is not None and not self._setup.open_personalities and state.turns_begun:
                state.personality[self._rivals] = [self._told[rival] for rival in self._rivals]
            if step.kind == Kind.BEGIN_TURN:
                return self._begin_turn(int(step.seat))
            yield from self._step(step, Kind(step.kind), int(step.seat), int(step.target))

    def check_personalities(self) -> None:
        """Refuses those told, if the seat knows better."""
        if self._told is None or not self._state.turns_begun:
            return
        deal = {rival: self._told[rival] for rival in self._rivals}
        if self._told[self._seat] != self._state.personality[self._seat] or deal not in self._unseen.deals():
            raise InputError(
                "personalities: they do not fit what this seat has seen, or what has been ruled out"
            )

    def why_not(self, step: str | Option, asked: Prompt) -> str | None:
        """For a step that would be on offer but for where its card is."""
        with_cards = [option for option in asked.options if "card" in option]
        if isinstance(step, str):
            text = " ".join(step.split())
            forms = {_CARD_NAME.sub("{}", option["name"]).casefold() for option in with_cards}
            has_form = _CARD_NAME.sub("{}", text).casefold() in forms
        else:
            text, has_form = (
                step.get("card", ""),
                step.get("kind") in {option["kind"] for option in with_cards},
            )
        if not has_form or (named := _CARD_NAME.search(text)) is None:
            return None
        card = CARDS.number(named[0])
        if any(option["card"] == CARDS[card] for option in with_cards):
            return None
        return f"{quoted(step)} cannot happen: {CARDS[card]} is {self._unseen.whereabouts(card)}"

    def _options(self) -> list[int]:
        return _options_of(self._state)

    def _take(self, option: int) -> None:
        take(self._state, self._setup, option)

    def _step(self, step: Step, kind: Kind, seat: int, target: int) -> Walk[None]:
        state, is_own = self._state, seat == self._seat
        is_party = self._seat in (seat, target)
        if step.named & state.immune:
            state.depth -= 1
        elif kind in (Kind.DEAL_PERSONALITY, Kind.NEW_PERSONALITY) and self._setup.open_personalities:
            self._take((yield from self._ask(self._options())))
        elif (kind in _PRIVATE and not is_own) or (kind in _FACE_DOWN and not is_party):
            self._take_any(self._options())
        elif kind in (Kind.DRAW_CARD, Kind.FOG):
            card = yield from self._ask(self._unseen.of_the_colours_of(self._options()))
            self._unseen.put_in_deck(card)
            self._take(card)
        elif kind == Kind.DEAL_PERSONALITY:
            self._take((yield from self._ask(self._unseen.personalities())))
        elif kind == Kind.NEW_PERSONALITY:
            self._take((yield from self._ask(self._unseen.may_be_unused([]))))
        elif kind == Kind.HIDE_PERSONALITY:
            yield from self._peek()
        elif (kind == Kind.SHOW_HAND and is_own) or (kind == Kind.EXCHANGE_HANDS and is_party):
            yield from self._see_hand(target if is_own else seat)
            self._take(YES)
        elif kind == Kind.GIVE_ALMS and not is_party:
            yield from self._alms_between_rivals(target)
        elif kind in _SHOWING:
            yield from self._from_hand(kind, target, first_card=0)
        elif kind >= NUM_DECISION_KINDS and state.num_options:  # open chance, or a step that nobody chooses
            self._take((yield from self._ask(self._options())))
        else:
            holder = target if kind in (Kind.DISCARD_THEIRS, Kind.KEEP_CARD) else seat
            yield from self._from_hand(kind, holder, first_card=CARD)

    def _take_any(self, options: list[int]) -> None:
        if options:
            self._take(options[0])
        else:
            self._state.depth -= 1

    def _ask(self, options: list[int]) -> Walk[int]:
        state = self._state
        if len(options) == 1:
            return options[0]
        state.num_options = len(options)
        state.options[: len(options)] = options  # only an option on offer is named by what it does
        step = state.pending[state.depth - 1]
        offered = rules_of(self._game).legal(states_of(self._game))
        if state.to_move == CHANCE:
            offered = [option | _outcome(step, option) for option in offered]
        elif state.to_move != self._seat:
            for option in offered:
                option.pop("unusable", None)  # it may follow from a hand that was only sampled
        return (yield prompt(state.to_move, self._seat, offered, step.kind in INTERRUPTS))

    def _from_hand(self, kind: Kind, holder: int, first_card: int) -> Walk[None]:
        """A step whose options may depend on the holder's hand. Card n is the option `first_card + n`."""
        unseen = self._unseen.may_be_held_by(holder)
        options = self._options_if_held(unseen, holder) if unseen else self._options()
        if kind == Kind.PLAY and SKIP not in options and self._may_hold_only_interrupts(holder, unseen):
            options.append(SKIP)
        if not options:
            self._state.depth -= 1
            return
        option = yield from self._ask(options)
        if option < AREA and option - first_card in unseen:
            self._unseen.put_in_hand(option - first_card, holder)
        self._take(option)

    def _options_if_held(self, cards: list[int], holder: int) -> list[int]:
        state = fields_of(states_of(self._game.clone()))
        for card in cards:
            move_card(state, card, HAND + holder)
        list_options(state, self._setup)
        return _options_of(state)

    def _may_hold_only_interrupts(self, holder: int, candidates: list[int]) -> bool:
        unseen = self._unseen.held_by(holder)
        seen = set((self._state.where == HAND + holder).nonzero()[0].tolist()) - set(unseen)
        is_interrupt = self._setup.interrupt != NONE
        return bool(is_interrupt[list(seen)].all() and is_interrupt[candidates].sum() >= len(unseen))

    def _alms_between_rivals(self, target: int) -> Walk[None]:
        """The seat sees whether money or a card is given, and not which card."""
        options = self._options()
        cards = [option for option in options if option != PAY]
        if cards and PAY in options:
            (paying,) = described(self._game, [PAY])
            giving = {
                "id": YES,
                "name": f"give a card to {player_name(target)}",
                "kind": "give",
                "player": target,
            }
            has_paid = (yield Prompt("rival", self._state.to_move, [paying, giving])) == PAY
            options = [PAY] if has_paid else cards
        self._take_any(options)

    def _see_hand(self, holder: int) -> Walk[None]:
        to_move, self._state.to_move = self._state.to_move, CHANCE
        while candidates := self._unseen.may_be_held_by(holder):
            card = yield from _report(holder, "show", "card", CARDS, candidates)
            self._unseen.put_in_hand(card, holder)
            self._state.known_to[card] |= 1 << self._seat
        self._state.to_move = to_move

    def _peek(self) -> Walk[None]:
        state = self._state
        seen: list[int] = []
        unused = len(self._unseen.personalities()) - (state.num_players - 1)
        while len(seen) < unused - 1:
            candidates = self._unseen.may_be_unused(seen)
            seen.append((yield from _report(self._seat, "see", "personality", PERSONALITIES, candidates)))
        state.seen_unused[self._seat, self._rivals] |= sum(1 << each for each in seen)
        state.depth -= 1

    def _begin_turn(self, seat: int) -> None:
        """A rival who meets a goal is taken not to have won, unless they must have: the table will know."""
        state = self._state
        if seat != self._seat and self._told is None:
            met = conditions_met(state, self._setup, seat)
            possible = {deal[seat] for deal in self._unseen.deals()}
            state.personality[seat] = min(possible, key=lambda each: has(met, each))
        self._take(YES)
        if not self._game.is_terminal:
            list_options(state, self._setup)


def _options_of(state: State) -> list[int]:
    return state.options[: state.num_options].tolist()


def _outcome(step: Step, option: Option) -> Option:
    """The fields of a chance outcome."""
    number = option["id"]
    match step.kind:
        case Kind.DEAL_PERSONALITY | Kind.NEW_PERSONALITY:
            return {"kind": "personality", "player": int(step.seat), "personality": PERSONALITIES[number]}
        case Kind.DRAW_CARD | Kind.DRAW_DISCARD:
            return {"kind": "draw", "player": int(step.seat), "card": CARDS[number]}
        case Kind.SHOW_CARD | Kind.SHOW_SECOND_CARD:
            return {"kind": "show", "player": int(step.target), "card": CARDS[number]}
        case Kind.FOG:
            return {"kind": "discard", "card": CARDS[number]}
        case Kind.DRAW_EVENT:
            return {"kind": "event", "event": EVENTS[number]}
    names_area = option["name"].endswith(AREAS[number])
    return {"kind": "roll", "amount": number + 1} | ({"area": AREAS[number]} if names_area else {})


def _report(seat: int, verb: str, field: str, names: Sequence[str], candidates: list[int]) -> Walk[int]:
    if len(candidates) == 1:
        return candidates[0]
    who, about = player_name(seat), {"kind": verb, "player": seat}
    options = [
        {"id": each, "name": f"{who} {verb}s {names[each]}", **about, field: names[each]}
        for each in candidates
    ]
    return (yield Prompt("chance", None, options))
