"""What the models share."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict as TypedDict  # pydantic needs this one before Python 3.12


def note(description: str) -> Any:
    return Field(description=description)


CardName = Annotated[str, note("As in the facts.")]
AreaName = Annotated[str, note("As in the facts.")]
Beliefs = Annotated[list[dict[str, float]], note("For each seat, the chance of each personality by name.")]
ByAction = dict[int, float]
