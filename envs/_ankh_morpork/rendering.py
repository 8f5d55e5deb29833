"""The table as text. It is drawn from a view, so it can show nothing that a view does not hold."""

from morpork.envs._ankh_morpork.ruleset import load_ruleset
from morpork.envs._ankh_morpork.vocabulary import CARDS, PERSONALITIES, player_name
from morpork.envs._ankh_morpork.wording import POWER_TEXT, card_text, goal_text
from morpork.envs._core.rules import View


def _columns(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


class Components:
    """What the cards and the board say, under the ruleset of a view."""

    def __init__(self, view: View) -> None:
        self._ruleset, self._players = load_ruleset(view.get("rules")), len(view["players"])
        self._setup = self._ruleset.setup(self._players)
        self.costs: list[int] = self._setup.cost.tolist()

    def symbols(self, card: str) -> str:
        return ", ".join(self._ruleset.cards[CARDS.number(card)].symbols.split()) or "no symbols"

    def goal(self, personality: str) -> str:
        return goal_text(self._setup, PERSONALITIES.number(personality))

    def card_line(self, card: str) -> str:
        text = card_text(self._ruleset, CARDS.number(card), self._players)
        return f"  {card}: {self.symbols(card)}. {text}".rstrip()


def _areas(view: View, costs: list[int]) -> list[str]:
    players = [player_name(seat) for seat in range(len(view["players"]))]
    rows = [["", "Area", "Cost", *players, "Trolls", "Demons", "Trouble", "Building"]]
    for index, area in enumerate(view["areas"]):
        pieces = [str(count or ".") for count in (*area["minions"], area["trolls"], area["demons"])]
        building = "." if area["building"] is None else player_name(area["building"])
        retired = " (card retired)" if area["retired"] else ""
        trouble = "yes" if area["trouble"] else "."
        rows.append([str(index + 1), area["name"], f"${costs[index]}", *pieces, trouble, building + retired])
    return _columns(rows)


def _players(view: View) -> list[str]:
    are_open = "personality" in view["players"][0]
    rows = [["", "Money", "Cards", "Loans", "Penalties", "Is" if are_open else "Is not"]]
    for seat, player in enumerate(view["players"]):
        counts = [
            str(count) for count in (player["hand_size"], len(player["loans"]), len(player["penalties"]))
        ]
        known = (player["personality"] or "") if are_open else ", ".join(player["ruled_out"])
        rows.append([player_name(seat), f"${player['money']}", *counts, known])
    return _columns(rows)


def _private(view: View, components: Components) -> list[str]:
    own = view["personality"]
    role = f"{own}. {components.goal(own)}" if own else "with no personality yet."
    lines = ["", f"You are {player_name(view['seat'])}, {role}", *map(components.card_line, view["hand"])]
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
    turn, components = view["this_turn"], Components(view)
    # One who wins by their goal has the turn, but it never began, and the number is still the last player's.
    has_won = view["result"] is not None and view["result"]["reason"] == "personality"
    active = (view["turn"] - has_won) % len(view["players"])
    lines = [f"Turn {turn['number']}: {player_name(active)}. {view['deck']} cards in the deck.", ""]
    lines += [*_areas(view, components.costs), "", *_players(view), ""]
    lines.append(f"Latest discards: {', '.join(view['discard'][-5:]) or 'none'}")
    lines.append(f"Events so far: {', '.join(view['events']) or 'none'}")
    if turn["card"]:
        lines += ["In play:", components.card_line(turn["card"])]
    if with_private:
        lines += _private(view, components)
    if result := view["result"]:
        winners = ", ".join(
            f"{player_name(seat)} ({result['personalities'][seat]})" for seat in result["winners"]
        )
        lines += ["", f"Game over ({result['reason']}). Won by {winners}."]
    return "\n".join(lines)
