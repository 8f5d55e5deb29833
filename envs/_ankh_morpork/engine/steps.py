"""How the rules are put together.

All that is still to happen is a stack of steps. Each kind of step has two functions: one lists what is on
offer, and changes nothing else; the other resolves the choice, and may push more steps. A step with nothing
on offer is dropped, and one with a single option is taken at once, so nobody can tell a forced step from a
chosen one.
A function that reads the ruleset takes `setup` after `state`.
A stack may come from a user's view, so a step checks that its pieces are there and does not assume it.
Steps are resolved last in, first out: a sequence is pushed from its end to its beginning.
"""

import inspect
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._core.jit import inlined, rule

Offers = Callable[..., None]  # (state, [setup,] step)
Resolver = Callable[..., None]  # (state, [setup,] step, option)


class Stream(IntEnum):
    """The separate streams of a deal, so that what players choose does not change the deck or the events."""

    PERSONALITIES = 0
    DECK = 1
    EVENTS = 2
    DICE = 3
    PICKS = 4  # random cards of a hand or of the discards


class Definition(NamedTuple):
    offers: Offers
    resolve: Resolver
    prompt: str  # names an option: {} stands for the card, area, piece, player or outcome
    stream: Stream | None


DEFINITIONS: dict[Kind, Definition] = {}


def defines(
    kind: Kind, offers: Offers, prompt: str = "", stream: Stream | None = None
) -> Callable[[Resolver], Resolver]:
    """Makes the decorated function the resolver of a kind of step. With a stream, chance decides, evenly."""

    def register(function: Resolver) -> Resolver:
        compiled = (
            rule(function) if not any(function is each.resolve for each in DEFINITIONS.values()) else function
        )
        DEFINITIONS[kind] = Definition(offers, compiled, prompt, stream)
        return compiled

    return register


def dispatcher(role: str, parameters: str) -> Any:
    """A compiled switch on `step.kind`. Numba cannot cache a table of functions, hence the source."""
    kinds_of: dict[Any, list[int]] = {}
    for kind in Kind:
        assert kind in DEFINITIONS, f"Kind.{kind.name} needs a function with @defines"
        kinds_of.setdefault(getattr(DEFINITIONS[kind], role), []).append(kind.value)
    lines = [f"def {role}(state, setup, {parameters}):", "    kind = step.kind"]
    namespace: dict[str, Any] = {"__name__": __name__}
    for index, (function, kinds) in enumerate(kinds_of.items()):
        source = getattr(function, "py_func", function)
        # Inlined, or the switch would first clear a place on the stack for the result of every call in it.
        namespace[f"function_{index}"] = inlined(source)
        leading = "state, setup" if "setup" in inspect.signature(source).parameters else "state"
        condition = " | ".join(f"(kind == {kind})" for kind in kinds)
        lines += [f"    if {condition}:", f"        return function_{index}({leading}, {parameters})"]
    exec("\n".join([*lines, "    return None"]), namespace)
    return inlined(namespace[role])
