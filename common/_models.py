"""Checking a file's or a view's data against a pydantic model, with errors that name the field."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import pydantic

from morpork.common._errors import InputError, quoted
from morpork.common._names import Names, distinct, value_of

_MAX_PROBLEMS = 30


def keyed_by(name_of: Callable[[Any], Any]) -> pydantic.BeforeValidator:
    """Reads a table's keys. Left to pydantic, the last of "Wits" and "wits" would win in silence."""

    def rekeyed(table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        named = {name_of(key): value for key, value in table.items()}
        return named if len(named) == len(table) else distinct(table)

    return pydantic.BeforeValidator(rekeyed)


def whole(lowest: int, highest: int) -> Any:
    """For a field that is an int."""
    return pydantic.Field(strict=True, ge=lowest, le=highest)


def sized(fewest: int, most: int | None) -> Any:
    """For a field that is a list. It stops at a bad item, since the nearest name takes long to find."""
    return pydantic.Field(min_length=fewest, max_length=most, fail_fast=True)


class Model(pydantic.BaseModel):
    """A table of a user's file or view. Keys may be in any letter case; an unknown key is an error."""

    # `_check_keys` refuses unknown keys, so `extra="forbid"` would only look for them again.
    model_config = pydantic.ConfigDict(
        frozen=True, allow_inf_nan=False, json_schema_extra={"additionalProperties": False}
    )

    _keys: ClassVar[frozenset[str]]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        cls._keys = frozenset(cls.model_fields)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        is_table = type(data) is dict or isinstance(data, Mapping)  # the first is far quicker to tell
        if not is_table or cls._keys.issuperset(data):
            return data
        keys = Names("key", cls.model_fields)
        return {keys.spelled(key): value for key, value in distinct(data).items()}


AnyModel = TypeVar("AnyModel", bound=pydantic.BaseModel)


def refuse_newer(source: object, version: Any, newest: int) -> None:
    """Comes before any other check of a file, because a newer version may differ in anything."""
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source}: it is of version {quoted(version)}, and this Morpork reads up to version {newest}; "
            "upgrade Morpork"
        )


def validated(model: type[AnyModel], data: Any, source: str) -> AnyModel:
    """Builds the model, or raises an error that names the source and the fields.

    The model of a whole file has a field `version`, whose default is the newest that can be read.
    """
    if (version := model.__pydantic_fields__.get("version")) and isinstance(data, Mapping):
        refuse_newer(source, value_of(data, "version"), version.default)
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        raise InputError(f"{source}: {problems_in_words(error.errors())}") from None


def problems_in_words(problems: Sequence[Any]) -> str:
    """A pydantic error's `errors()`, each with its field."""
    # It leaves a wrong item out of a tuple, and then finds the tuple too short.
    with_wrong_items = {tuple(each["loc"][:-1]) for each in problems if each["loc"]}
    problems = [
        each for each in problems if each["type"] != "too_short" or tuple(each["loc"]) not in with_wrong_items
    ]
    more = [f"and {len(problems) - _MAX_PROBLEMS:,} more"] * (len(problems) > _MAX_PROBLEMS)
    return "; ".join([*map(_described, problems[:_MAX_PROBLEMS]), *more])


def _described(problem: Any) -> str:
    field = "".join(
        f".{part}" if isinstance(part, str) and part.isidentifier() else f"[{quoted(part)}]"
        for part in problem["loc"]
    )
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "is missing"
    elif problem["type"] in ("too_short", "too_long"):  # these give the length that they found
        message = problem["msg"].replace(" after validation", "")
    else:
        message = f"{problem['msg']}, not {quoted(problem['input'])}"
    return f"{field.lstrip('.')}: {message}" if field else message
