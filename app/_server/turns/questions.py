"""What a walk through a turn asks the caller."""

from collections.abc import Generator
from typing import Literal, NamedTuple, TypeVar

Result = TypeVar("Result")


class Question(NamedTuple):
    kind: Literal["decide", "rival", "chance"]
    seat: int | None
    options: dict[str, int]  # by name


# A walk yields a question, is sent the option that happened, and leaves its game as the seat sees it then.
Asking = Generator[Question, int, Result]


def question(to_move: int, own_seat: int, options: dict[str, int]) -> Question:
    if to_move < 0:
        return Question("chance", None, options)
    return Question("decide" if to_move == own_seat else "rival", to_move, options)
