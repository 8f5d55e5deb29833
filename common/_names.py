"""Names as people type them: in any letter case, with spare spaces, and now and then misspelt."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from morpork.common._errors import MAX_QUOTED, InputError, quoted

_MAX_LISTED = 15
_SHORTEST_PART = 4  # of a name, for the whole to be suggested: "Vimes" for "Commander Vimes"


def folded(name: object) -> str:
    """What all spellings of a name have in common."""
    text = unicodedata.normalize("NFKC", name if isinstance(name, str) else quoted(name))
    return " ".join(text.split()).casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    by_folded = {folded(each): each for each in valid}
    message = f"unknown {what} {quoted(name)}"
    typed = folded(name)[:MAX_QUOTED]
    with_it = [each for each in by_folded if len(typed) >= _SHORTEST_PART and typed in each]
    for nearest in (difflib.get_close_matches(typed, by_folded, n=1) or with_it)[:1]:
        message += f"; did you mean {by_folded[nearest]!r}?"
    if 0 < len(by_folded) <= _MAX_LISTED:
        message += f" (valid: {', '.join(by_folded.values())})"
    return InputError(message)


class Names(tuple[str, ...]):
    """A list of names in which to look one up, whatever its letter case, spare spaces and form of accents."""

    what: str
    _numbers: dict[str, int]

    def __new__(cls, what: str, names: Iterable[str]) -> "Names":
        self = super().__new__(cls, names)
        self.what = what
        # The exact spellings are there too, because folding is slow and a view has hundreds of names.
        self._numbers = {form: number for number, name in enumerate(self) for form in (name, folded(name))}
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.what, tuple(self)

    def knows(self, name: object) -> bool:
        return isinstance(name, str) and folded(name) in self._numbers

    def number(self, name: object) -> int:
        try:
            return self._numbers[name]  # type: ignore[index]
        except (KeyError, TypeError):
            if not self.knows(name):
                raise unknown(self.what, name, self) from None
            return self._numbers[folded(name)]

    def spelled(self, name: object) -> str:
        return self[self.number(name)]


def distinct(names: Any) -> Any:
    """Refuses a list, or a table's keys, with two spellings of one name."""
    seen = set()
    for name in names:
        if (form := folded(name)) in seen:
            raise InputError(f"{quoted(name)} is given twice")
        seen.add(form)
    return names


def value_of(table: Mapping[Any, Any], key: str, default: Any = None) -> Any:
    """A value of a table that has not been through its `Model` yet, however its key is spelled."""
    if key in table:
        return table[key]
    return next((value for each, value in table.items() if folded(each) == key), default)
