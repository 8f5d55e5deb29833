"""Following a turn of the board game.

`Game.apply` passes over the steps that have one option or none, and which those are depends on the rivals'
hands. So this takes the engine's steps one at a time, by running the rules' source as Python.
"""

from morpork._server.turns.questions import Asking, Question, question
from morpork._server.turns.unseen import Unseen
from morpork.envs import Game
from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, PAY, SKIP, YES
from morpork.envs._ankh_morpork.engine.data import IS_INTERRUPT
from morpork.envs._ankh_morpork.engine.flow import list_options, take
from morpork.envs._ankh_morpork.engine.goals import conditions_met
from morpork.envs._ankh_morpork.engine.hands import move_card
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.state import HAND, Step, has
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.vocabulary import CARDS, PERSONALITIES, player_name
from morpork.envs._core.contract import CHANCE

# Only the step's own seat sees how these fall.
_PRIVATE = (Kind.DRAW_CARD, Kind.DEAL_PERSONALITY, Kind.HIDE_PERSONALITY, Kind.NEW_PERSONALITY)
# The options of these are the target's cards, as chance outcomes.
_SHOWING = (Kind.SHOW_CARD, Kind.SHOW_SECOND_CARD)
# Only the step's seat and its target see which card it is.
_FACE_DOWN = (*_SHOWING, Kind.KEEP_CARD, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD)


class BoardGameWalk:
    def __init__(self, game: Game, seat: int) -> None:
        self._game = game
        self._seat = seat
        self._state = fields_of(game._states)
        self._unseen = Unseen(self._state, seat)

    def turn(self) -> Asking[None]:
        """Ends with the next turn just begun, or with the game."""
        state = self._state
        while not self._game.is_terminal:
            step = state.pending[state.depth - 1]
            list_options(state)
            if step.kind == Kind.BEGIN_TURN:
                return self._begin_turn(int(step.seat))
            yield from self._step(step, Kind(step.kind), int(step.seat), int(step.target))

    def _step(self, step: Step, kind: Kind, seat: int, target: int) -> Asking[None]:
        state, is_own = self._state, seat == self._seat
        is_party = self._seat in (seat, target)
        if step.named & state.immune:
            state.depth -= 1
        elif (kind in _PRIVATE and not is_own) or (kind in _FACE_DOWN and not is_party):
            self._take_any(self._game._options())
        elif kind in (Kind.DRAW_CARD, Kind.FOG):
            card = yield from self._ask(self._unseen.of_the_colours_of(self._game._options()))
            self._unseen.put_in_deck(card)
            take(state, card)
        elif kind == Kind.DEAL_PERSONALITY:
            take(state, (yield from self._ask(self._unseen.personalities())))
        elif kind == Kind.NEW_PERSONALITY:
            take(state, (yield from self._ask(self._unseen.may_be_unused([]))))
        elif kind == Kind.HIDE_PERSONALITY:
            yield from self._peek()
        elif (kind == Kind.SHOW_HAND and is_own) or (kind == Kind.EXCHANGE_HANDS and is_party):
            yield from self._see_hand(target if is_own else seat)
            take(state, YES)
        elif kind == Kind.GIVE_ALMS and not is_party:
            yield from self._alms_between_rivals(target)
        elif kind in _SHOWING:
            yield from self._from_hand(kind, target, first_card=0)
        elif kind >= NUM_DECISION_KINDS and state.num_options:  # open chance, or a step that nobody chooses
            take(state, (yield from self._ask(self._game._options())))
        else:
            holder = target if kind in (Kind.DISCARD_THEIRS, Kind.KEEP_CARD) else seat
            yield from self._from_hand(kind, holder, first_card=CARD)

    def _take_any(self, options: list[int]) -> None:
        if options:
            take(self._state, options[0])
        else:
            self._state.depth -= 1

    def _ask(self, options: list[int]) -> Asking[int]:
        state = self._state
        if len(options) == 1:
            return options[0]
        state.num_options = len(options)
        state.options[: len(options)] = options  # only an option on offer is named by what it does
        names = {self._game.action_name(option): option for option in sorted(options)}
        return (yield question(state.to_move, self._seat, names))

    def _from_hand(self, kind: Kind, holder: int, first_card: int) -> Asking[None]:
        """A step whose options may depend on the holder's hand. Card n is the option `first_card + n`."""
        unseen = self._unseen.may_be_held_by(holder)
        options = self._options_if_held(unseen, holder) if unseen else self._game._options()
        if kind == Kind.PLAY and SKIP not in options and self._may_hold_only_interrupts(holder, unseen):
            options.append(SKIP)
        if not options:
            self._state.depth -= 1
            return
        option = yield from self._ask(options)
        if option < AREA and option - first_card in unseen:
            self._unseen.put_in_hand(option - first_card, holder)
        take(self._state, option)

    def _options_if_held(self, cards: list[int], holder: int) -> list[int]:
        supposed = self._game.clone()
        state = fields_of(supposed._states)
        for card in cards:
            move_card(state, card, HAND + holder)
        list_options(state)
        return supposed._options()

    def _may_hold_only_interrupts(self, holder: int, candidates: list[int]) -> bool:
        unseen = self._unseen.held_by(holder)
        seen = set((self._state.where == HAND + holder).nonzero()[0].tolist()) - set(unseen)
        return bool(IS_INTERRUPT[list(seen)].all() and IS_INTERRUPT[candidates].sum() >= len(unseen))

    def _alms_between_rivals(self, target: int) -> Asking[None]:
        """The seat sees whether money or a card is given, and not which card."""
        options = self._game._options()
        cards = [option for option in options if option != PAY]
        if cards and PAY in options:
            names = {self._game.action_name(PAY): PAY, f"give a card to {player_name(target)}": cards[0]}
            options = [(yield Question("rival", self._state.to_move, names))]
        self._take_any(options)

    def _see_hand(self, holder: int) -> Asking[None]:
        to_move, self._state.to_move = self._state.to_move, CHANCE
        while candidates := self._unseen.may_be_held_by(holder):
            card = yield from _report(f"{player_name(holder)} shows", CARDS, candidates)
            self._unseen.put_in_hand(card, holder)
            self._state.known_to[card] |= 1 << self._seat
        self._state.to_move = to_move

    def _peek(self) -> Asking[None]:
        state = self._state
        seen: list[int] = []
        unused = len(self._unseen.personalities()) - (state.num_players - 1)
        while len(seen) < unused - 1:
            candidates = self._unseen.may_be_unused(seen)
            seen.append((yield from _report(f"{player_name(self._seat)} sees", PERSONALITIES, candidates)))
        rivals = [other for other in range(state.num_players) if other != self._seat]
        state.seen_unused[self._seat, rivals] |= sum(1 << each for each in seen)
        state.depth -= 1

    def _begin_turn(self, seat: int) -> None:
        """A rival who meets a goal is taken not to have won, unless they must have: the table will know."""
        state = self._state
        if seat != self._seat:
            met = conditions_met(state, seat)
            possible = {deal[seat] for deal in self._unseen.deals()}
            state.personality[seat] = min(possible, key=lambda each: has(met, each))
        take(state, YES)
        if not self._game.is_terminal:
            list_options(state)


def _report(prefix: str, names: tuple[str, ...], candidates: list[int]) -> Asking[int]:
    if len(candidates) == 1:
        return candidates[0]
    return (yield Question("chance", None, {f"{prefix} {names[each]}": each for each in candidates}))
