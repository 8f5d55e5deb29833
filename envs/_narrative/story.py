"""The adventure so far, told as a short story. It is written from the public view, so it can leak nothing."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from morpork.envs._core.narrator import with_players
from morpork.envs._core.rules import View
from morpork.envs._narrative import book
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import dice, events, layout
from morpork.envs._narrative.view import EVENTS, PHASES, goal_of, public_view

REMINDER = """\
The party faces scenes one by one, and scores for each that it overcomes; a finale counts for more.
Roll with an attribute that fits the scene: points in it, and a skill in the scene's domain, help.
Narrativium casts spells, buys a million to one where things are improbable enough, and puts Death off.
Giving in to a vice loses the scene but earns narrativium, and so does meeting your private goal."""

_SETTINGS = {
    "city": "In the city",
    "road": "On the road",
    "wilds": "Out in the wilds",
    "improbable": "Somewhere unlikely",
}
_RISKS = {"setback": "", "injury": ", and somebody could get hurt", "death": ", and somebody could die"}
_RESULTS = ("and it all goes wrong", "and scrapes through", "and makes it look easy")
_SPELL_RESULTS = ("which fizzles", "which more or less works", "which works beautifully")
_RESIDUALS = {
    "time": "The clocks fall out with each other",
    "senses": "Colours turn noisy and sounds begin to smell",
    "distances": "Near and far stop keeping to their places",
    "objects": "Several nearby things decide to be other things",
    "space": "The ground loses track of where it is",
    "body": "The caster comes out of it somewhat rearranged",
    "rift": "The air tears, and something with too many elbows climbs through",
    "empathy": "For an awkward while everybody understands everybody",
    "manifestation": "Stray thoughts start turning up as luggage",
    "nothing": "The leftover magic does nothing at all, which is worrying",
}
_PLAIN = {
    events.PASSED: "{who} finds something else to look at.",
    events.GAVE_UP: "{who} is in no state to try, and can only watch.",
    events.PITIED: "{who} has failed so often that the story owes them a favour: 1 narrativium.",
    events.HAUNTED: "{who} dies, and declines to leave. The party has a ghost.",
    events.DIED: "{who} goes with Death, and is not seen again.",
    events.FORFEITED: "{who} attempts something that the Auditor will not hear of.",
}
_WAITS = {
    layout.CHOOSE_SPECIES: "choose a species",
    layout.CHOOSE_GUILD: "choose a guild, or none",
    layout.CHOOSE_KEPT: "decide how many points to keep as narrativium",
    layout.ASSIGN_POINTS: "put a point in an attribute",
    layout.CHOOSE_VICES: "own up to one to three vices",
    layout.FACE_SCENE: "decide what to do about it",
    layout.PICK_STRENGTH: "settle how the spell lingers",
    layout.GROW: "learn something from all that failure",
    layout.FIND_SKILL_POINT: "find the skill point somewhere",
    layout.MEET_DEATH: "give Death an answer",
    layout.GIVE_CARE: "decide whether to tend to anybody",
}
LAST_WORDS = {
    "completed": "And that is the end of the adventure.",
    "party dead": "With nobody left to have it, the adventure ends.",
    "forfeit": "The adventure is called off.",
}


def _scene(adventure: Adventure, kind: int, number: int) -> str:
    scenario, scene = adventure.scenario, adventure.scenario.scenes[kind]
    session, place = divmod(number, scenario.scenes_per_session)
    heading = f"\nSession {session + 1}\n" if place == 0 else ""
    is_finale = scene.finale if scenario.is_written else place + 1 == scenario.scenes_per_session
    label = "Finale" if is_finale else f"Scene {place + 1}"
    difficulty = book.DIFFICULTIES[scene.difficulty - dice.REALLY_EASY].replace("regular", "manageable")
    outlook = f"It looks {difficulty}{_RISKS[scene.stakes]}."
    return f"\n{heading}{label}. {_SETTINGS[scene.setting]}: {scene.description}. {outlook}"


def sentence(adventure: Adventure, kind: int, seat: int, first: int, second: int) -> str:
    who, economy = adventure.who(seat), adventure.scenario.narrativium
    match kind:
        case events.SCENE:
            return _scene(adventure, first, second)
        case events.CREATED:
            return f"{who} turns out to have had the {adventure.entry_name(first)} all along ({second})."
        case events.ROLLED:
            return f"{who} trusts to {book.ATTRIBUTES[first]}, {_RESULTS[second]}."
        case events.CAST:
            return f"{who} pours {first} narrativium into a spell, {_SPELL_RESULTS[second]}."
        case events.MILLION:
            return f"{who} spends {economy.million_to_one_cost} narrativium on a million to one, and " + (
                "naturally it works." if first else "it fails in a way that will be talked about for years."
            )
        case events.GAVE_IN:
            return f"{who} gives in to {adventure.vices[first]}, loses the moment and gains 1 narrativium."
        case events.LINGERED:
            strength = book.STRENGTHS[first - 1][second]
            return f"The magic is {strength.realness}, and lasts {strength.lasts}."
        case events.RESIDUAL:
            effect, *details = book.RESIDUALS[first].split("_")
            return _RESIDUALS[effect] + (f" ({', '.join(details)})." if details else ".")
        case events.INJURED:
            return f"{who} comes away with their {book.PLACES[second]} {book.SEVERITIES[first]}."
        case events.SHIFTED:
            gained, lost = book.ATTRIBUTES[first], book.ATTRIBUTES[second]
            return f"Failure teaches {who} some {gained}, at the cost of {lost}."
        case events.IMPROVED:
            return f"Failure sharpens the {adventure.entry_name(first)} of {who}."
        case events.CHEATED_DEATH:
            price = economy.death_cost
            return f"Death calls for {who}, who spends {price} narrativium on having been elsewhere."
        case events.REFRESHED:
            return (
                f"{'The party' if economy.shared_pool else who} will begin afresh with {first} narrativium."
            )
        case events.BARGAINED:
            answer = (
                "Death, intrigued, agrees to call another day." if first else "Death has heard it before."
            )
            return f"Death calls for {who}, who tries to talk their way out. {answer}"
        case events.TREATED:
            patient = "their own wounds" if first == seat else adventure.who(first)
            return f"{who} tends to {patient}, " + ("and it helps." if second else "to no effect.")
        case events.RAISED:
            result = "who gets up as a zombie." if second else "but it does not take."
            return f"{who} tries to find a body for {adventure.who(first)}, {result}"
        case events.GOAL:
            result = "and got it: 1 narrativium." if second else "and went without."
            return f"\n{who} was after {adventure.goals[first]} all this time, {result}"
    return _PLAIN[kind].format(who=who)


def sentences(adventure: Adventure, view: View) -> list[str]:
    return [sentence(adventure, EVENTS.number(kind), *rest) for kind, *rest in view["events"]]


def on_one_line(text: str) -> str:
    """A piece of the story as a log or a caption has it."""
    return with_players(text.strip().replace("\n", ". "))


def _points(table: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {points}" for name, points in table.items() if points)


def kind_of(hero: Mapping[str, Any]) -> str:
    article = {"living": "a", "ghost": "the ghost of a", "dead": "the late"}[hero["status"]]
    return f"{article} {hero['species']}" + (f" of the {hero['guild']}" if hero["guild"] else "")


def details_of(hero: Mapping[str, Any]) -> dict[str, str]:
    injuries = (
        f"{name} {'barred' if level == layout.BARRED else f'+{level} harder'}"
        for name, level in hero["injuries"].items()
        if level
    )
    parts = {
        "Attributes": _points(hero["attributes"]),
        "Skills": _points(hero["skills"]),
        "Spells": _points(hero["spells"]),
        "Skill points left": str(hero["pool"]),
        "Vices": ", ".join(hero["vices"]),
        "Failures": _points(hero["tracks"]),
        "Hindered": ", ".join(injuries),
    }
    return {label: text for label, text in parts.items() if text}


def purse(adventure: Adventure, hero: Mapping[str, Any]) -> str:
    return f"{hero['narrativium']} narrativium" + " in the pool" * adventure.scenario.narrativium.shared_pool


def sheet(adventure: Adventure, seat: int, hero: Mapping[str, Any]) -> str:
    who = adventure.who(seat)
    if hero["species"] is None:
        return f"{who} has yet to be imagined."
    details = " ".join(f"{label}: {text}." for label, text in details_of(hero).items())
    return f"{who}, {kind_of(hero)}, holds {purse(adventure, hero)}. {details}"


def outlook(adventure: Adventure, view: View) -> Iterator[tuple[str, str, str]]:
    """For each scene in sight: when it is, its title, and what is known of it."""
    for ahead, kind in enumerate(view["scenes"]):
        scene = adventure.scenario.scenes[kind]
        facts = [
            book.DIFFICULTIES[scene.difficulty - dice.REALLY_EASY],
            f"eased by {view['ease'][ahead]}" if view["ease"][ahead] > 0 else "",
            f"{-view['ease'][ahead]} harder" if view["ease"][ahead] < 0 else "",
            " or ".join(scene.attributes),
            scene.domain,
            f"worth {scene.worth:g}",
            f"stakes: {scene.stakes}",
            scene.temptation and f"tempts {scene.temptation}",
            scene.goal and f"offers {scene.goal}",
            "improbable enough" if adventure.is_improbable(scene) else "",
        ]
        label = "Now" if ahead == 0 and view["phase"] == PHASES[layout.FACE_SCENE] else "In sight"
        yield label, scene.description, "; ".join(filter(None, facts))


def scoreboard(scores: Iterable[float]) -> str:
    return f"Scores: {', '.join(f'{score:.2f}' for score in scores)}."


def secret(adventure: Adventure, view: View, seat: int, goal: str) -> str:
    progress = "has it" if goal in view["party"][seat]["triumphs"] else "does not have it yet"
    return f"In private, {adventure.who(seat)} is after {goal}, and {progress}."


def tell(adventure: Adventure, states: np.ndarray, seat: int | None, with_story: bool = True) -> str:
    view = public_view(adventure, states)
    story = " ".join(sentences(adventure, view)) if with_story else ""
    lines = [adventure.scenario.title, ""]
    if story:
        lines += [story.replace(" \n", "\n").strip(), ""]
    lines += [sheet(adventure, index, hero) for index, hero in enumerate(view["party"])]
    lines.append(scoreboard(view["returns"]))
    if seat is not None and (goal := goal_of(adventure, states, seat)):
        lines.append(secret(adventure, view, seat, goal))
    if view["result"]:
        return "\n".join([*lines, LAST_WORDS[view["result"]["reason"]]])
    wait = _WAITS.get(PHASES.number(view["phase"]))
    prompt = (
        f"{adventure.who(view['actor'])} must {wait}." if wait else f"Chance is to move: {view['phase']}."
    )
    scenes = [f"{label}: {title} ({facts})." for label, title, facts in outlook(adventure, view)]
    return "\n".join([*lines, *scenes, prompt])
