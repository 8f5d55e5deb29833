"""`morpork replay`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from morpork._cli import flags
from morpork._cli.output import print_json
from morpork._cli.prompting import read_line

if TYPE_CHECKING:
    from morpork.envs import Record

_FRAME_MILLISECONDS = 2500
_LAST_FRAME_MILLISECONDS = 8000


def replay(
    record: Annotated[Path, typer.Argument(help="A file that play, serve or eval wrote.")],
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Show what this seat knew. Default: public facts.")
    ] = None,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new GIF file, with a frame for each turn.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Step through a recorded game, or save it as a GIF."""
    from morpork.envs import Record

    played = Record.load(record)
    played.log(seat)  # refuses a seat that the game lacks
    if gif is not None:
        _save_gif(played, seat, gif)
    if as_json:
        print_json(_summary(played))
    elif gif is not None:
        print(f"Saved {gif}")
    else:
        _step_through(played, seat)


def _summary(record: "Record") -> dict[str, Any]:
    data = record.to_json()
    return {
        "game": data["game"],
        "num_players": record.game.num_players,
        "names": data["names"],
        "steps": len(data["steps"]),
        "result": data["result"],
    }


def _save_gif(record: "Record", seat: int | None, path: Path) -> None:
    from PIL import Image

    from morpork.common import refuse_to_overwrite, user_path, write_atomically
    from morpork.envs.internal import rules_of, turns_of

    path = user_path(path)
    refuse_to_overwrite(path)
    turns = turns_of(record, seat)
    frames = (
        rules_of(record.game).picture(states, seat, lines).quantize(method=Image.Quantize.FASTOCTREE)
        for _, lines, states in turns
    )
    durations = [_FRAME_MILLISECONDS] * (len(turns) - 1) + [_LAST_FRAME_MILLISECONDS]
    content = io.BytesIO()
    next(frames).save(content, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    write_atomically(path, content.getvalue())


def _step_through(record: "Record", seat: int | None) -> None:
    """Waits after each turn if a person is there, and otherwise prints them all."""
    from morpork.envs.internal import player, rules_of, turns_of, with_players

    if record.names:
        print(", ".join(f"{player(each)}: {name}" for each, name in enumerate(record.names) if name))
    turns, is_watched = turns_of(record, seat), sys.stdin.isatty() and sys.stdout.isatty()
    place: int | None = 0
    while place is not None and place < len(turns):
        _, lines, states = turns[place]
        table = with_players(rules_of(record.game).render_table(states, seat))
        print("", "-" * 79, table, "", *(f"  {line}" for line in lines), sep="\n")
        if place == len(turns) - 1 and not record.game.is_terminal:
            print("\nThe record stops here, before the game's end.")
        place = _next_place(place, [number for number, _, _ in turns]) if is_watched else place + 1


def _next_place(place: int, numbers: list[int]) -> int | None:
    prompt = f"\n[{numbers[place]}/{numbers[-1]}] Enter goes on, b back, a number to that turn, q quits: "
    places = {str(number): index for index, number in enumerate(numbers)}
    places |= {"": place + 1, "b": max(place - 1, 0)}
    while (typed := read_line(prompt)) is not None and typed.lower() != "q":
        if typed.lower() in places:
            return places[typed.lower()]
    return None
