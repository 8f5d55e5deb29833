"""Views and records from real play, and ways to damage any JSON document."""

import copy
import json
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from morpork.envs import Record
from support.records import decisions

# Every phase comes up within a few games.
EVENTFUL = {"base": "default", "track_length": 1, "starting_narrativium": 5, "sessions": 2, "foresight": 3}
_TABLES = {
    "ankh_morpork": [{"num_players": 2 + index % 3} for index in range(6)],
    "narrative": [
        *({"num_players": 1 + index % 4, "scenario": EVENTFUL} for index in range(8)),
        *({"scenario": name} for name in ("selfish", "solo", "drill")),
    ],
}
_JUNK = [
    *(None, True, -1, 2**15, 2**70, 10**400, 1.5, float("nan"), float("inf")),
    *("", "3", "\x1b[2J", "\ud800", [], [[]], {}, {"\x1b[2J": 1}, {"kind": "play"}),
]
_HUGE = 20_000


class Originals:
    """Sound documents, and for each kind of place in them the values that were seen there."""

    def __init__(self, documents):
        self._texts = [json.dumps(document) for document in documents]
        self._seen = defaultdict(list)
        for document in documents:
            for kind, holder, key in _places(document):
                self._seen[kind].append(holder[key])

    def pick(self, rng):
        return json.loads(rng.choice(self._texts))

    def damaged(self, rng):
        document = self.pick(rng)
        for _ in range(rng.choice([1, 1, 2, 3])):
            places = list(_places(document))
            sizes = Counter(kind[0] for kind, _, _ in places)
            # A large part is harmed more often than a small one, but does not crowd it out.
            ((kind, holder, key),) = rng.choices(places, [sizes[kind[0]] ** -0.5 for kind, _, _ in places])
            if rng.random() < 0.5:  # such damage often gets as far as the engine
                holder[key] = copy.deepcopy(rng.choice(self._seen.get(kind) or [None]))
            else:
                rng.choice(_HARMS)(holder, key, rng)
        if rng.random() < 0.1:  # last, because nothing can walk the result
            _, holder, key = rng.choice(list(_places(document)))
            rng.choice([_nest, _inflate])(holder, key)
        return document


def _keys(holder):
    return list(holder) if isinstance(holder, dict) else range(len(holder))


def _places(holder, path=()):
    """All the items of a list are of one kind of place."""
    for key in _keys(holder):
        kind = (*path, key if isinstance(holder, dict) else None)
        yield kind, holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key], kind)


def _drop(holder, key, rng):
    del holder[key]


def _duplicate(holder, key, rng):
    if isinstance(holder, dict):
        holder[key.upper()] = copy.deepcopy(holder[key])
    else:
        holder.insert(key, copy.deepcopy(holder[key]))


def _swap(holder, key, rng):
    other = rng.choice(_keys(holder))
    holder[key], holder[other] = holder[other], holder[key]


def _retype(holder, key, rng):
    holder[key] = copy.deepcopy(rng.choice([*_JUNK, [holder[key]], str(holder[key])]))


def _nudge(holder, key, rng):
    value = holder[key]
    if isinstance(value, bool):
        holder[key] = not value
    elif isinstance(value, str | list):
        holder[key] = value[: rng.randint(0, len(value))]
    else:
        near = [value - 1, value + 1] if isinstance(value, int | float) else []
        holder[key] = rng.choice([0, 1, 2, 3, 5, 12, 99, 1000, *near])


_HARMS = (_drop, _duplicate, _swap, _retype, _nudge, _nudge)


def _nest(holder, key):
    for _ in range(_HUGE):
        holder[key] = [holder[key]]


def _inflate(holder, key):
    value = holder[key]
    holder[key] = value * (_HUGE // len(value)) if value and isinstance(value, str | list) else ["?"] * _HUGE


@cache
def _real_games(game):
    """Records, whole and cut short, and one view for each situation that comes up in them."""
    records, views = [], {}
    for seed, options in enumerate(_TABLES[game]):
        record = Record(game, **options)
        for number, position in enumerate(decisions(record, np.random.default_rng(seed))):
            if number in (1, 8) or position.is_terminal:
                records.append(record.to_json())
            if not position.is_terminal:
                view = position.view(position.to_move)
                steps = [step["kind"] for step in view["pending"].get("steps", ())]
                views[tuple(steps) or (seed, view["phase"])] = view
    return records, list(views.values())


@cache
def real_records(game):
    return Originals(_real_games(game)[0])


@cache
def real_views(game):
    return Originals(_real_games(game)[1])
