"""`morpork advise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morpork._cli import flags
from morpork._cli.output import print_json, print_table, printing_aside

_MAX_STATES = 300_000  # the default of `evaluation.advise`, which would be slow to import
_HEADINGS = {
    "success": "Success",
    "score": "Score",
    "finale": "Finale",
    "survival": "Alive",
    "death": "A death",
}
_STYLES = {"success": ".0%", "score": ".2f", "finale": ".1%", "survival": ".1%", "death": ".1%"}


def _print_options(options: list[dict[str, Any]], keys: list[str]) -> None:
    print_table(
        ("Option", *(_HEADINGS[key] for key in keys)),
        ((each["name"], *(f"{each[key]:{_STYLES[key]}}" for key in keys)) for each in options),
    )
    leading_to: dict[str, list[str]] = {}
    for each in options:
        if each["then"]:
            leading_to.setdefault("; ".join(each["then"]), []).append(f"'{each['name']}'")
    for then, names in leading_to.items():
        print(f"After {' or '.join(names)} comes {then}.")


def _margin(rows: list[dict[str, Any]], key: str) -> float:
    return max(abs(bound - each[key]) for each in rows for bound in each[f"{key}_ci95"])


def _print_advice(result: dict[str, Any]) -> None:
    options, objectives = result["options"], [key for key in _HEADINGS if key in result["best"]]
    print(*result["party"], sep="\n")
    if result["assumed"]:
        print("\nAssumed:", *result["assumed"], sep="\n- ")
    print(f"\n{result['character']} must decide" + (f", at: {result['scene']}." if result["scene"] else "."))
    _print_options(options, ["success"] * bool(result["scene"]) + [*objectives, "death"])
    player = f"{result['player']}, playing for {result['objective']}"
    if result["playouts"]:
        margins = (
            f"{_HEADINGS[key].lower()} {_margin(options, key):{_STYLES[key]}}"
            for key in (*objectives, "death")
        )
        print(f"From {result['playouts']:,} playouts of each by {player}.")
        print(f"The widest margins of their 95% intervals are: {', '.join(margins)}.")
    else:
        print(f"Exact, with the best play from here on ({player}).")
    for key in objectives if len(objectives) > 1 else ():
        best, style = result["best"][key], _STYLES[key]
        margin = f" (give or take {_margin([best], 'value'):{style}})" if best["value_ci95"] else ""
        print(f"Best for {key}, at {best['value']:{style}}{margin}: {best['option']}.")
    print(result["advice"])


def advise(
    scenario: Annotated[str | None, Argument(help=flags.SCENARIO_HELP)] = None,
    scene: Annotated[
        str | None, Option(metavar="NAME", help="Its name, or words of its title. Default: the first.")
    ] = None,
    narrativium: Annotated[
        list[int] | None,
        Option(metavar="N", help="The points of the one who decides. Repeat it to give each seat's."),
    ] = None,
    character: Annotated[
        str | None, Option(metavar="NAME", help="Who decides: a name or a seat. Default: by turn.")
    ] = None,
    scenes_played: Annotated[
        int | None, Option(metavar="N", help="How many came before. Default: as few as can be.")
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="WHAT", help="score, finale or survival. Default: the scenario's.")
    ] = None,
    ease: Annotated[
        list[int] | None,
        Option(metavar="N", help="Steps easier, or -1 for a setback. Repeat it for the next scenes."),
    ] = None,
    tracks: Annotated[
        list[str] | None,
        Option("--track", metavar="NAME.ATTRIBUTE=N", help="The marks on a failure track. Repeatable."),
    ] = None,
    injuries: Annotated[
        list[str] | None,
        Option("--injury", metavar="NAME.ATTRIBUTE=N", help="Steps harder, or barred. Repeatable."),
    ] = None,
    dead: Annotated[list[str] | None, Option(metavar="NAME", help="Who has died. Repeatable.")] = None,
    ghosts: Annotated[
        list[str] | None, Option("--ghost", metavar="NAME", help="Who is a ghost. Repeatable.")
    ] = None,
    settings: flags.Settings = None,
    view: Annotated[Path | None, Option(metavar="FILE", help="A view, in place of a scenario.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="An unfinished game, likewise.")] = None,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help="Who plays the playouts. Default: a tuned player."),
    ] = None,
    playouts: Annotated[int, Option(metavar="N", help="How many for each option, if not exact.")] = 1000,
    seed: flags.Seed = 0,
    max_states: Annotated[int, Option(metavar="N", help="The most states to solve.")] = _MAX_STATES,
    as_json: flags.AsJson = False,
) -> None:
    """Say whether to spend narrativium in a scene, and what each option promises."""
    from morpork import evaluation
    from morpork.common import parse_settings, read_file, user_path

    with printing_aside():
        result = evaluation.advise(
            scenario,
            scene=scene,
            narrativium=narrativium or None,
            character=character,
            scenes_played=scenes_played,
            objective=objective,
            ease=ease or None,
            tracks=parse_settings(tracks or []) or None,
            injuries=parse_settings(injuries or []) or None,
            dead=dead or None,
            ghosts=ghosts or None,
            settings=parse_settings(settings or []),
            view=None if view is None else read_file("view", user_path(view), "JSON"),
            record=record,
            agent=agent,
            playouts=playouts,
            seed=seed,
            max_states=max_states,
        )
    if as_json:
        print_json(result)
    else:
        _print_advice(result)
