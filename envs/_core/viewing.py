"""What both games use to write a view, and to read one back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from morpork.common import AnyModel, InputError, quoted, validated, value_of, whole
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.rules import GAMES

Seat = Annotated[int, whole(0, MAX_SEATS - 1)]


def members(bits: int, names: Sequence[Any]) -> list[Any]:
    bits = int(bits)
    return [names[index] for index in range(bits.bit_length()) if bits >> index & 1]


def as_bits(indices: Iterable[int]) -> int:
    bits = 0
    for index in indices:
        bits |= 1 << index
    return bits


def name_or_none(index: int, names: Sequence[Any]) -> Any:
    return None if index < 0 else names[index]


def game_of(view: Any) -> str:
    if not isinstance(view, Mapping):
        raise InputError(f"a view is a JSON object, not {quoted(view)}")
    if (game := value_of(view, "game")) is None:
        raise InputError("view: game: is missing")
    return GAMES.spelled(game)


def read_view(model: type[AnyModel], view: Any, game: str) -> AnyModel:
    """Checks each value by itself. Whether they fit together is for `require`."""
    if game_of(view) != game:
        raise InputError(f"view: it is of the game {game_of(view)}, not of {game}")
    return validated(model, view, "view")


def impossible(problem: str) -> InputError:
    return InputError(f"impossible view: {problem}")


def require(condition: object, problem: str) -> None:
    if not condition:
        raise impossible(problem)
