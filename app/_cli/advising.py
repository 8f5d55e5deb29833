"""`morpork advise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morpork._cli import flags
from morpork._cli.output import print_json, print_table, printing_aside

_MAX_STATES = 300_000  # the default of `evaluation.advise`, which would be slow to import


def _figure(option: dict[str, Any], key: str, style: str) -> str:
    if option[key] is None:
        return ""
    interval = option.get(f"{key}_ci95")
    return f"{option[key]:{style}}" + (
        f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    )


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
    settings: flags.Settings = None,
    view: Annotated[Path | None, Option(metavar="FILE", help="A view, in place of a scenario.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="An unfinished game, likewise.")] = None,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help="Who plays the playouts. Default: threshold, tuned."),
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
        return
    print(*result["party"], sep="\n")
    print(f"\n{result['character']} must decide" + (f", at: {result['scene']}." if result["scene"] else "."))
    print_table(
        ("Option", "Success", "Final score", "Risk of a death"),
        (
            (
                each["name"],
                _figure(each, "success", ".0%"),
                _figure(each, "value", ".2f"),
                _figure(each, "death", ".1%"),
            )
            for each in result["options"]
        ),
    )
    for each in result["options"]:
        if each["then"]:
            print(f"After '{each['name']}' comes {'; '.join(each['then'])}.")
    if result["playouts"]:
        print(f"From {playouts:,} playouts of each by {agent or 'a tuned threshold'}, with 95% intervals.")
    else:
        print("Exact, with the best play from here on.")
    print(result["advice"])
