"""What everyone at the table sees of each kind of step. `narration.py` adds what only some seats see."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import PAY, PIECE, YES
from morpork.envs._ankh_morpork.engine.data import RIVER, Event
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.replies import arriving
from morpork.envs._ankh_morpork.engine.state import NONE, Step, has
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, Stream
from morpork.envs._ankh_morpork.entries import Taken, step_data
from morpork.envs._ankh_morpork.vocabulary import (
    AREAS,
    CARDS,
    EVENTS,
    PERSONALITIES,
    STEPS,
    Data,
    object_name,
    piece,
    piece_name,
    takes_back,
)
from morpork.envs._ankh_morpork.wording import EVENT_TEXT
from morpork.envs._core.contract import CHANCE, OVER
from morpork.envs._core.narrator import player, with_players
from morpork.envs._core.viewing import members

_PLACES = "{who} places a minion in {choice}."
_TARGETS = "{who} targets {choice}."
_ROLLS = "{who} rolls {roll}."
_ROLLS_AREA = "{who} rolls {roll}: {choice}."
_PAYS = "{who} pays {target} ${paid}."
_LOSES_BUILDING = "{who} loses the building in {choice}."

# A kind that is in neither this table nor `_template` is silent: the steps that follow it say what happened.
# There is no sentence by default, since one that named the choice could give a secret away.
_KINDS_BY_TEMPLATE = {
    _PLACES: "minion place_quietly place_in_trouble place_at_building place_near_university place_nearby "
    "place_revived place_lifted",
    _TARGETS: "assassinate remove_for_hire remove_in_trouble remove_there remove_own expel "
    "pay_or_lose_minion rob_one demand_cards sell_card steal_card raid_hand swap_hands",
    _ROLLS: "roll_bank roll_theft roll_removal",
    _ROLLS_AREA: "roll_victim roll_dragon roll_flood roll_fire roll_building roll_arrival roll_johnson",
    _PAYS: "transfer",
    _LOSES_BUILDING: "give_up_building subside",
    "{who} plays {choice}.": "play",
    "{who} takes ${gained}.": "take_money",
    "{who} takes a loan of ${gained}.": "loan",
    "{who} takes ${gained} for the trouble on the board.": "earn_trouble",
    "{who} takes ${gained} for the buildings on the board.": "earn_buildings",
    "{who} takes ${gained} for the minions in the Isle of Gods.": "earn_isle",
    "{who} takes ${gained} for the minions in {choice}.": "earn_brawl",
    "{who} removes the trouble in {choice}.": "calm",
    "{who} puts trouble in {choice}.": "trouble_anywhere trouble_spreads stir_trouble",
    "{who} discards {choice}.": "discard renew_hand",
    "{who} discards {choice} and takes ${gained}.": "cash_cards scours_discard",
    "{who} makes {target} discard {choice}.": "discard_theirs",
    "{who} draws {choice} from the discards.": "draw_discard",
    "{who} is to play two more cards.": "play_two",
    "{who} demands ${number} from each other player.": "rob_all",
    "{who} asks each other player for $1 or a card.": "collect_alms",
    "{who} makes each other player remove a minion.": "cull",
    "{who} orders {target} to pay {choice}.": "pick_payee",
    "{who} offers {choice} ${number}.": "paid_assassination hire_assassin paid_relocate",
    "{who} demands $5 from {choice}, on pain of a penalty card.": "extort_hand",
    "{who} demands $5 from {choice}, on pain of losing a building.": "extort_building",
    "{who} does not pay, and keeps {card} as a penalty card.": "pay_or_penalty",
    "{who} does not pay.": "pay_or_burn",
    "{target} pays {who} ${paid}.": "give_sold_card",
    "{who} removes {target}'s building in {choice}.": "burn",
    "{who} sets out to buy the building in {choice}.": "buy_out_calm buy_out_troubled",
    "{who} builds in {area} for ${paid}.": "raise_building",
    "{who} sets out to move {piece} to {choice}.": "move_to",
    "{piece} moves to {other_area}.": "carry_out_move",
    "{who} sets out to exchange {piece} with {choice}.": "swap_with",
    "{piece} and {other_piece} change places.": "carry_out_swap",
    "{who} stops the scroll with {choice}.": "stop_scroll",
    "{who} saves the minion in {area} with {choice}.": "stop_removal",
    "{who} keeps the minion in {area} with {choice}.": "stop_move",
    "{who} brings the minion back with {choice}.": "revive",
    "{who} pays ${paid} to Small Gods to shield {choice}.": "shield",
    "The fog discards {choice}.": "fog",
}
_TEMPLATES = {
    Kind[name.upper()]: text for text, names in _KINDS_BY_TEMPLATE.items() for name in names.split()
}
_ABOUT_TROUBLE = (Kind.CALM, Kind.TROUBLE_ANYWHERE, Kind.TROUBLE_SPREADS, Kind.STIR_TROUBLE)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _piece(area: int, owner: int) -> str:
    return with_players(piece_name(area, owner))


def _choice(taken: Taken) -> str:
    kind, _, option, before, *_ = taken
    if before.to_move == CHANCE:
        return (AREAS if DEFINITIONS[kind].stream == Stream.DICE else CARDS)[option]
    return with_players(object_name(before, option))


def _template(taken: Taken) -> str | None:
    kind, step, option, before, after, setup = taken
    usual = _TEMPLATES.get(kind)
    if before.to_move != CHANCE and option == PAY:
        return "{who} pays the bank ${paid}." if kind == Kind.PAY_OR_LOSE_MINION else _PAYS
    if usual == _PLACES and option >= PIECE:
        return "{who} has no minion to spare, and lifts {choice}."
    match kind:
        case Kind.PLAY if takes_back(setup, option):
            return f"{{who}} takes back {CARDS[before.last_card]} with {{choice}}."
        case Kind.RENEW_HAND if option == YES:
            return None
        case Kind.RAISE_BUILDING if (seller := before.building[step.area]) != NONE:
            return f"{{who}} pays {player(seller)} ${{paid}} for the building in {{area}}."
        case Kind.MOVE_TO if step.owner == step.seat:
            return "{who} moves a minion from {area} to {choice}."
        case Kind.ROLL_BANK if taken.gain(step.seat):
            return "{who} rolls {roll} and takes ${gained}."
        case Kind.ROLL_FLOOD:
            return _ROLLS_AREA + (" It floods." if has(RIVER, option) else " It is not on the river.")
        case Kind.SHIELD if option < PIECE:
            what = "the power of" if before.event == Event.JOHNSON else "the building in"
            return f"{{who}} pays ${{paid}} to Small Gods to shield {what} {{choice}}."
        case Kind.SHIELD if arriving(before) != NONE:
            return "{who} pays ${paid} to Small Gods not to have {choice}."
        case Kind.BEGIN_TURN if after.to_move != OVER:
            learnt = members(after.ruled_out[step.seat] & ~before.ruled_out[step.seat], PERSONALITIES)
            return f"{{who}} has not won, so they are not {' or '.join(learnt)}." if learnt else None
    return usual


class _Blanks(dict[str, object]):
    """Works out only those that a template has."""

    def __init__(self, taken: Taken) -> None:
        self._taken = taken

    def __missing__(self, name: str) -> object:
        return _BLANKS[name](self._taken, self._taken.step)


_BLANKS: dict[str, Callable[[Taken, Step], object]] = {
    "who": lambda taken, step: player(step.seat),
    "target": lambda taken, step: player(step.target),
    "choice": lambda taken, step: _choice(taken).replace(f"{player(step.seat)}'s", "their own"),
    "roll": lambda taken, step: taken.option + 1,
    "card": lambda taken, step: CARDS[taken.before.card],
    "number": lambda taken, step: step.number,
    "area": lambda taken, step: AREAS[step.area],
    "other_area": lambda taken, step: AREAS[step.other_area],
    "piece": lambda taken, step: _piece(step.area, step.owner),
    "other_piece": lambda taken, step: _piece(step.other_area, step.other_owner),
    "gained": lambda taken, step: max((taken.after.money - taken.before.money).tolist()),
    "paid": lambda taken, step: max((taken.before.money - taken.after.money).tolist()),
}


def _consequences(taken: Taken) -> Iterator[tuple[str, Data]]:
    """Of the steps that may touch several pieces or players at once."""
    kind, _, option, before, after, _ = taken
    if kind == Kind.DRAW_EVENT:
        yield (
            f"Random event: {EVENTS[option]}. {EVENT_TEXT[option]}",
            {"kind": "event", "event": EVENTS[option]},
        )
        for seat in range(before.num_players):
            if paid := -taken.gain(seat):
                yield f"{player(seat)} pays the bank ${paid}.", {"kind": "pay", "payer": seat, "amount": paid}
    elif kind in (Kind.CARRY_OUT_REMOVAL, Kind.ARRIVE):
        changes = after.minions - before.minions
        for area, owner in np.argwhere(changes).tolist():
            name, data = _piece(area, owner), piece(area, owner)
            if kind == Kind.ARRIVE:
                line = name.replace(" in", " arrives in", 1) + ".", {"kind": "arrive", **data}
            else:
                line = f"{name} is removed.", {"kind": "remove", **data}
            yield from [line] * abs(changes[area, owner])
    elif kind == Kind.DEMOLISH:
        for area, owner in enumerate(before.building.tolist()):
            if after.building[area] != owner:
                text = f"{player(owner)}'s building in {AREAS[area]} is destroyed."
                yield text, {"kind": "remove_building", **piece(area, owner)}
    elif kind == Kind.RETIRE:
        for name in members(after.retired & ~before.retired, AREAS):
            yield f"The power of {name} is gone for good.", {"kind": "retire", "area": name}


def _trouble(taken: Taken) -> Iterator[str]:
    if taken.kind not in _ABOUT_TROUBLE:
        before, after = taken.before.trouble, taken.after.trouble
        if before & ~after:
            yield f"The trouble in {listed(members(before & ~after, AREAS))} ends."
        if after & ~before:
            yield f"Trouble breaks out in {listed(members(after & ~before, AREAS))}."


def public_sentences(taken: Taken) -> Iterator[tuple[int | None, str, Data]]:
    """Each with the seat whose doing it is, if it is anyone's. Not for a skip or the use of a power."""
    lines: list[tuple[int | None, str, Data]] = [(None, *line) for line in _consequences(taken)]
    if template := _template(taken):
        actor = taken.step.seat if "{who}" in template else None
        lines.insert(
            0, (actor, template.format_map(_Blanks(taken)), step_data(taken) | {"step": STEPS[taken.kind]})
        )
    for place, (seat, text, data) in enumerate(lines, 1):
        yield (
            seat,
            " ".join([text[0].upper() + text[1:], *(_trouble(taken) if place == len(lines) else ())]),
            data,
        )
