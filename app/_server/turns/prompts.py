"""What a walk through a turn asks the caller."""

from collections.abc import Generator
from typing import Any, Literal, NamedTuple, TypeVar

Result = TypeVar("Result")
Option = dict[str, Any]  # with its `id`, `name` and `kind`, as in a view's `legal`


class Prompt(NamedTuple):
    kind: Literal["decide", "rival", "chance"]
    seat: int | None
    options: list[Option]
    is_interrupt: bool = False


# A walk yields a prompt, is sent the id of what happened, and leaves its game as the seat sees it then.
Walk = Generator[Prompt, int, Result]


def prompt(to_move: int, own_seat: int, options: list[Option], is_interrupt: bool = False) -> Prompt:
    if to_move < 0:
        return Prompt("chance", None, options)
    return Prompt("decide" if to_move == own_seat else "rival", to_move, options, is_interrupt)
