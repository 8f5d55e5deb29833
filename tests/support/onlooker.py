"""A real board game, and a person at its table who tells the service what one seat sees of it."""

from typing import NamedTuple

from morpork.envs._ankh_morpork.engine.flow import list_options, take
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES

DEALING = (Kind.DEAL_PERSONALITY, Kind.NEW_PERSONALITY)
SECRET = (Kind.DRAW_CARD, *DEALING, Kind.HIDE_PERSONALITY)
BETWEEN_TWO = (Kind.SHOW_CARD, Kind.SHOW_SECOND_CARD, Kind.KEEP_CARD, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD)


class Sight(NamedTuple):
    """`options` are those that there really were. With only one, the service need not ask."""

    kind: Kind
    seat: int | None
    name: str
    options: set
    view: dict | None = None  # of a decision by the watching seat


def turns_as_seen(game, seat, rng, agent=None):
    """Plays at random, or as the agent. Yields each turn's sights, the deal first, and then the view."""
    state, setup, sights = fields_of(game._states), game._rules.plain_setup, []
    while not game.is_terminal:
        list_options(state, setup)
        options = game._options()
        if not options:
            state.depth -= 1
            continue
        # Mostly not SKIP, which is 0, so that the cards' effects come up.
        option = rng.choice(
            options if game.is_chance or rng.random() < 0.2 else [*filter(None, options)] or [0]
        )
        if agent and not game.is_chance and len(options) > 1:
            option = agent.act(game.view(game.to_move))
        kind = Kind(state.pending[state.depth - 1].kind)
        sights += _sights(game, seat, kind, option)
        take(state, setup, option)
        if kind == Kind.BEGIN_TURN or game.is_terminal:
            if not game.is_terminal:
                list_options(state, setup)
            yield sights, game.view(seat)
            sights = []


def _sights(game, seat, kind, option):
    state = fields_of(game._states)
    step = state.pending[state.depth - 1]
    parties, mover = {step.seat, step.target}, None if game.is_chance else game.to_move
    names = {each: game.action_name(each) for each in game._options()}

    def shown(prefix, things):
        return [Sight(kind, None, f"{prefix} {each}", {f"{prefix} {each}"}) for each in things]

    is_secret = kind in SECRET and not (kind in DEALING and game._rules.plain_setup.open_personalities)
    if (is_secret and step.seat != seat) or (kind in BETWEEN_TWO and seat not in parties):
        return []
    if kind == Kind.HIDE_PERSONALITY:
        return shown(f"player_{seat} sees", [PERSONALITIES[each] for each in names if each != option])
    if (kind == Kind.SHOW_HAND and step.seat == seat) or (kind == Kind.EXCHANGE_HANDS and seat in parties):
        (other,) = parties - {seat}
        return shown(f"player_{other} shows", game.view(other)["hand"])
    if kind == Kind.GIVE_ALMS and seat not in parties:
        face_down = f"give a card to player_{step.target}"
        names = {each: name if name == "pay $1" else face_down for each, name in names.items()}
    if list(names.values()) == ["skip"]:
        return []
    return [
        Sight(kind, mover, names[option], set(names.values()), game.view(seat) if mover == seat else None)
    ]


def answer(reply, sights):
    """Takes from `sights` the one that is asked for. None if a rival was asked to reply, and held nothing."""
    for place, sight in enumerate(sights):
        if sight.seat == reply.seat and sight.options <= set(reply.options):
            del sights[: place + 1]
            return sight
        if len(sight.options) > 1:
            break
    assert reply.next == "rival", (reply.options, sights[:3])
    assert "skip" in reply.options, (reply.options, sights[:3])
    return None
