"""The table as text. It is drawn from a view, so it can show nothing that a view does not hold."""

from morpork.envs._ankh_morpork.engine.data import CARD_FACTS, COST
from morpork.envs._ankh_morpork.vocabulary import CARDS, PERSONALITIES, player_name
from morpork.envs._ankh_morpork.wording import POWER_TEXT, card_text, goal_text
from morpork.envs._core.rules import View


def _columns(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def symbols_of(name: str) -> str:
    return ", ".join(CARD_FACTS[CARDS.number(name)]["symbols"].split()) or "no symbols"


def goal_of(view: View) -> str:
    return goal_text(PERSONALITIES.number(view["personality"]), len(view["players"]))


def _card_line(name: str) -> str:
    return f"  {name}: {symbols_of(name)}. {card_text(CARDS.number(name))}".rstrip()


def _areas(view: View) -> list[str]:
    players = [player_name(seat) for seat in range(len(view["players"]))]
    rows = [["", "Area", "Cost", *players, "Trolls", "Demons", "Trouble", "Building"]]
    for index, area in enumerate(view["areas"]):
        pieces = [str(count or ".") for count in (*area["minions"], area["trolls"], area["demons"])]
        building = "." if area["building"] is None else player_name(area["building"])
        retired = " (card retired)" if area["retired"] else ""
        trouble = "yes" if area["trouble"] else "."
        rows.append([str(index + 1), area["name"], f"${COST[index]}", *pieces, trouble, building + retired])
    return _columns(rows)


def _players(view: View) -> list[str]:
    rows = [["", "Money", "Cards", "Loans", "Penalties", "Is not"]]
    for seat, player in enumerate(view["players"]):
        counts = [
            str(count) for count in (player["hand_size"], len(player["loans"]), len(player["penalties"]))
        ]
        rows.append([player_name(seat), f"${player['money']}", *counts, ", ".join(player["ruled_out"])])
    return _columns(rows)


def _private(view: View) -> list[str]:
    role = f"{view['personality']}. {goal_of(view)}" if view["personality"] else "with no personality yet."
    lines = ["", f"You are {player_name(view['seat'])}, {role}", *map(_card_line, view["hand"])]
    for area, power in zip(view["areas"], POWER_TEXT, strict=True):
        if area["building"] == view["seat"] and not area["retired"]:
            lines.append(f"Your power in {area['name']}: {power}")
    for seat, player in enumerate(view["players"]):
        if player["known_cards"]:
            lines.append(f"You know that {player_name(seat)} holds {', '.join(player['known_cards'])}.")
        if player["seen_unused"]:
            lines.append(f"You know that {player_name(seat)} is not {', '.join(player['seen_unused'])}.")
    return lines


def render_view(view: View, with_private: bool) -> str:
    turn = view["this_turn"]
    lines = [f"Turn {turn['number']}: {player_name(view['turn'])}. {view['deck']} cards in the deck.", ""]
    lines += [*_areas(view), "", *_players(view), ""]
    lines.append(f"Latest discards: {', '.join(view['discard'][-5:]) or 'none'}")
    lines.append(f"Events so far: {', '.join(view['events']) or 'none'}")
    if turn["card"]:
        lines += ["In play:", _card_line(turn["card"])]
    if with_private:
        lines += _private(view)
    if result := view["result"]:
        winners = ", ".join(
            f"{player_name(seat)} ({result['personalities'][seat]})" for seat in result["winners"]
        )
        lines += ["", f"Game over ({result['reason']}). Won by {winners}."]
    return "\n".join(lines)
