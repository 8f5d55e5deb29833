"""The words of the tournament's report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from morpork.envs.internal.board_game import house_rules_text, load_ruleset
from morpork.evaluation._board.goals import GOAL_NAMES
from morpork.evaluation._board.tournament import plots, summary
from morpork.evaluation._board.tournament.ratings import ANCHOR_RATING
from morpork.evaluation._board.tournament.worth import FEWEST_POSITIONS
from morpork.evaluation._reporting.pages import Report
from morpork.evaluation._reporting.tables import findings_of, groups, percent

# The title and the explanation of each table.
_SECTIONS = {
    "ladder": (
        "The ladder",
        "A seat wins with a chance in proportion to its agent's strength, and 400 points are ten times the "
        "strength. Each player count is fitted apart, with {anchor} fixed at {rating}. An interval is that "
        "of the gap to {anchor}, from a bootstrap over deals.",
    ),
    "cross_table": (
        "One seat against a table",
        "The win rate of one seat of the row's agent when the column's agent takes all the others. The "
        "diagonal holds the mirror matches, which should come out at par. A blank match was not played.",
    ),
    "field": (
        "Against the field, by personality and seat",
        "Each agent's row of the cross-table without its mirror match, pooled. Each agent has other "
        "opponents, so compare along a row. The personality is the one dealt.",
    ),
    "personalities": (
        "Which personality wins most",
        "Win rates in self-play. The personality is the one dealt: a player who changes it with Zorgo still "
        "counts for the first. The upper plot is of {featured}, the strongest agent that played itself.",
    ),
    "seats": ("Win rate by seat", "In self-play. Seat 0 starts."),
    "endings": (
        "How games end",
        "In self-play: a player meets their personality's goal, the deck runs out, or riots break out.",
    ),
    "cards": (
        "What each card is worth",
        "At the start of a turn in the self-play of {featured}, the player draws one card early. For each "
        "card that it could be, the planner plays out the turn, and the value network of {valued_by} gives "
        "the chance to win. No game is played to its end, so these are that network's opinions. A card's "
        "worth is the change in that chance against the other cards there. The goal is the one then held. "
        f"A figure from fewer than {FEWEST_POSITIONS} positions has no interval, and is drawn in grey. The "
        "plot is of the largest table. With so many figures, a few will stand out by luck alone.",
    ),
    "areas": (
        "What each area is worth",
        "From the same positions, the change in that same chance when the player is given a building in "
        "an area that has none, and so its City Area card. Nothing is paid for it.",
    ),
    "giveaway": (
        "How fast each goal gives itself away",
        "When a player's turn has ended in self-play, every other seat guesses at the goal that the player "
        "then holds. The belief reads public play; counting knows only the personality cards and the goals "
        "ruled out. Later turns come only from games that lasted. The plot is of {featured}, at the turns "
        f"that {plots.FEWEST_SHOWN} games or more reached.",
    ),
    "belief": (
        "The belief against counting",
        "The mean log loss, in nats, of those guesses after a player's fifth turn, over five goals, and how "
        "much lower the belief's is. The belief is the champion's, whichever agent plays, so it misreads "
        "other styles: `morpork readability` fits a reader to the agent.",
    ),
    "calibration": (
        "Is the belief calibrated?",
        "The chances given to each goal after a player's fifth turn, in ten bins, against how often that "
        "goal was the true one. Chances of 0 are left out. The plot is of {featured}, in the bins with "
        f"{plots.FEWEST_SHOWN} chances or more.",
    ),
}


def _introduction(result: dict[str, Any]) -> str:
    text = (
        f"A match has {result['games']:,} games, rounded up to whole deals of seed {result['seed']}, and "
        "each deal is played from every seat. A mirror match and self-play have as many games, each of a new "
        "deal. Self-play's win rates leave out games that are truncated. Intervals are 95%, and take the "
        "deal as the unit."
    )
    if "rules" in result:
        changes = (house_rules_text(load_ruleset(result["rules"]), count) for count in result["num_players"])
        text += " The house rules: " + " ".join(dict.fromkeys(line for lines in changes for line in lines))
    if slow := result["slow_agents"]:
        text += (
            f" Searches and agents that cannot play in batches ({', '.join(slow)}) count as slow, and their "
            f"matches have {result['slow_games']:,} games."
        )
    if 0 < len(slow) < len(result["agents"]):
        text += " They take only a single seat, so they have no mirror match and no self-play."
    return text


def _headlines(result: dict[str, Any]) -> Iterator[str]:
    for players, rows in groups(result["tables"]["ladder"], "players").items():
        ranked = sorted(rows, key=lambda row: -row["rating"])
        yield (
            f"With {players} players: "
            + ", ".join(f"{row['agent']} {row['rating']:.0f}" for row in ranked)
            + "."
        )
    for players, rows in groups(summary.featured(result, "personalities"), "players").items():
        ranked = sorted(
            (row for row in rows if row["personality"] in GOAL_NAMES), key=lambda row: -row["win_rate"]
        )
        best = "; then ".join(f"{row['personality']}, {percent(row)}" for row in ranked[:2])
        yield f"In {players}-player self-play of {result['featured']}, the highest win rate: {best}."
    yield from summary.closing_lines(result)


def of_tournament(result: dict[str, Any]) -> Report:
    findings = findings_of(_SECTIONS, result, rating=ANCHOR_RATING)
    return Report(
        result,
        "An Ankh-Morpork tournament",
        _introduction(result),
        list(_headlines(result)),
        findings,
        partial(plots.png, result=result),
        files={"summary.md": summary.markdown(result)},
    )
