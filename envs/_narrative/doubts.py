"""What is allowed in a scenario, but is likely to be a slip: a name on a sheet that no scene asks for."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from morpork.common import Names, quoted
from morpork.envs._narrative.scenario import Scenario


def _unused(held: Iterable[str], asked: Iterable[str | None]) -> Iterator[tuple[str, str]]:
    """Each name that is not asked for, and a question if it nearly spells one that is."""
    names = Names("name", filter(None, asked))
    by_lower_case = {name.casefold(): name for name in names}
    for name in held:
        if not names.knows(name):
            nearest = get_close_matches(name.casefold(), by_lower_case, n=1, cutoff=0.7)
            yield quoted(name), f"; did you mean {quoted(by_lower_case[nearest[0]])}?" if nearest else ""


def doubts_about(scenario: Scenario) -> Iterator[str]:
    """`scenario` is as it was given. A list of `domains`, `vices` or `goals` vouches for the names in it."""
    scenes, auditor, listed = scenario.scenes, scenario.auditor, scenario.model_fields_set
    tasks = scenario.death.deal, scenario.care.treatment, scenario.care.raising
    domains = [scene.domain for scene in scenes] + [task.domain for task in tasks]
    asked = {
        "domains": ("domain", domains),
        "goals": ("goal", [scene.goal for scene in scenes]),
        "vices": ("temptation", [scene.temptation for scene in scenes]),
    }
    held = [(f"auditor.{key}", "domains", getattr(auditor, key)) for key in ("common", "ghosts", "spells")]
    for key in ("species", "guilds"):
        held += [(f"auditor.{key}.{name}", "domains", each) for name, each in getattr(auditor, key).items()]
    for index, sheet in enumerate(scenario.sheets):
        held += [
            (f"sheets[{index}].skills", "domains", sheet.skills),
            (f"sheets[{index}].spells", "domains", sheet.spells),
            (f"sheets[{index}].goal", "goals", sheet.goal and [sheet.goal]),
            (f"sheets[{index}].vices", "vices", sheet.vices),
        ]
    for place, kind, names in held:
        key, used = asked[kind]
        for name, question in _unused(names or [], used) if kind not in listed else ():
            if question or kind != "vices":  # every sheet must have a vice, whether or not it is tempted
                yield f"{place}: no scene has the {key} {name}{question}"
