"""A step's line of the log as data. `sentences.py` has its words."""

from typing import NamedTuple

from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import NONE, Step
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, Stream
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, PERSONALITIES, Data, owner_name, piece
from morpork.envs._ankh_morpork.writing.entry import action_data
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.viewing import members

ENTRY_KINDS = (
    *("personality", "turn", "ruled_out", "play", "take_back", "pass", "skip", "unusable", "power", "scroll"),
    *("target", "place", "lift", "remove", "arrive", "move", "swap", "build", "buy", "remove_building"),
    *("retire", "calm", "trouble", "take_money", "pay", "refuse", "draw", "discard", "give", "keep", "see"),
    *("swap_hands", "interrupt", "shield", "roll", "event", "ending", "reveal", "win"),
)
_EARNING = (Kind.TAKE_MONEY, Kind.LOAN, Kind.EARN_TROUBLE, Kind.EARN_BUILDINGS, Kind.EARN_ISLE)
_ROLLS_OF_LUCK = (Kind.ROLL_BANK, Kind.ROLL_THEFT, Kind.ROLL_REMOVAL)


class Taken(NamedTuple):
    """A step, the option that resolved it, and the state on either side of it."""

    kind: Kind
    step: Step
    option: int
    before: State
    after: State
    setup: Setup

    def gain(self, seat: int) -> int:
        return int(self.after.money[seat] - self.before.money[seat])


def naming(*cards: int) -> Data:
    """The cards that a line names."""
    names = [CARDS[card] for card in cards]
    return {"card": names[0], "cards": names} if len(names) == 1 else {"cards": names}


def step_data(taken: Taken) -> Data:
    """For a step that has a public sentence of its own."""
    kind, step, option, before, after, _ = taken
    if DEFINITIONS[kind].stream == Stream.DICE:
        return {"kind": "roll", "amount": option + 1} | (
            {} if kind in _ROLLS_OF_LUCK else {"area": AREAS[option]}
        )
    match kind:
        case Kind.BEGIN_TURN:
            learnt = members(after.ruled_out[step.seat] & ~before.ruled_out[step.seat], PERSONALITIES)
            return {"kind": "ruled_out", "personalities": learnt}
        case Kind.DRAW_DISCARD:
            return {"kind": "draw", "amount": 1, **naming(option)}
        case Kind.FOG:
            return {"kind": "discard", **naming(option)}
        case Kind.TRANSFER:
            return {"kind": "pay", "player": step.target, "amount": -taken.gain(step.seat)}
        case Kind.GIVE_SOLD_CARD:  # the card passes face down, in a line of its own
            return {"kind": "take_money", "player": step.target, "amount": taken.gain(step.seat)}
        case Kind.RAISE_BUILDING:
            seller = int(before.building[step.area])
            deal = {"kind": "build"} if seller == NONE else {"kind": "buy", "player": seller}
            return deal | piece(step.area, step.seat) | {"amount": -taken.gain(step.seat)}
        case Kind.CARRY_OUT_MOVE:
            return {"kind": "move", **piece(step.area, step.owner), "to": AREAS[step.other_area]}
        case Kind.CARRY_OUT_SWAP:
            other = {"to": AREAS[step.other_area], "other_owner": owner_name(step.other_owner)}
            return {"kind": "swap", **piece(step.area, step.owner), **other}
        case _ if kind in _EARNING:
            return {"kind": "take_money", "amount": taken.gain(step.seat)}
    return _choice_data(taken)


def _choice_data(taken: Taken) -> Data:
    """As the action was offered, but where it only begins something that an interrupt may yet stop."""
    kind, step, option, before, _, setup = taken
    data = action_data(before, setup, option)
    match data["kind"]:
        case "remove" | "buy" | "swap":
            return data | {"kind": "target"}
        case "move" if step.owner != step.seat:
            return data | {"kind": "target"}
        case "take_back":
            return data | {"card": CARDS[before.last_card], "cards": [CARDS[before.last_card], data["card"]]}
        case "refuse" if kind == Kind.PAY_OR_PENALTY:
            return data | naming(before.card)
        case "scroll":
            return data | {"card": CARDS[before.card]}
        case "target":
            return (
                data
                | {"card": CARDS[before.card]}
                | ({"payer": step.target} if kind == Kind.PICK_PAYEE else {})
            )
    return data | {"cards": [data["card"]]} if "card" in data else data
