"""What a walk through a turn asks the caller."""

from collections.abc import Generator
from typing import Literal, NamedTuple, TypeVar

Result = TypeVar("Result")


class Prompt(NamedTuple):
    kind: Literal["decide", "rival", "chance"]
    seat: int | None
    options: dict[str, int]  # by name
    is_interrupt: bool = False


# A walk yields a prompt, is sent the option that happened, and leaves its game as the seat sees it then.
Walk = Generator[Prompt, int, Result]


def prompt(to_move: int, own_seat: int, options: dict[str, int], is_interrupt: bool = False) -> Prompt:
    if to_move < 0:
        return Prompt("chance", None, options)
    return Prompt("decide" if to_move == own_seat else "rival", to_move, options, is_interrupt)
