"""The openings of two games that people played, and one of our own that must not change unnoticed."""

from pathlib import Path

import pytest

from morpork.envs import new_game
from support.ankh_morpork_playthrough import GOLDEN, playthrough
from support.ankh_morpork_position import CARDS, PRINTED, Table


def changes(table, money, trouble):
    paid = [now - before for now, before in zip(table.money, money, strict=True)]
    found = [
        f"{seat} {'gains' if gain > 0 else 'pays'} ${abs(gain)}" for seat, gain in enumerate(paid) if gain
    ]
    found += [f"trouble in {area}" for area in table.trouble - trouble]
    return ", ".join(found + [f"calm in {area}" for area in trouble - table.trouble])


def resolve_unreported_chance(table, deals, unseen):
    while table.game.is_chance:
        first = table.game.chance_outcomes()[0][0]
        name = table.game.action_name(first)
        if name.startswith(("roll", "event")):
            return
        if " draws " in name and not name.endswith("discards"):
            deal = deals[int(name[len("player_")])]
            card = deal.pop(0) if deal else "?"
            first = (
                CARDS.number(card)
                if card != "?"
                else min(outcome for outcome, _ in table.game.chance_outcomes() if CARDS[outcome] in unseen)
            )
        table.apply(first)


@pytest.mark.parametrize(
    ("name", "money", "buildings"),
    [
        ("french_bullhuahua", [11, 8, 13], {"Dimwell": 1, "Longwall": 1}),
        ("mudi", [7, 8, 21, 0], {"Dragon's Landing": 0, "The Hippo": 1, "Dimwell": 3}),
    ],
)
def test_an_opening_replays_with_the_reported_money_and_trouble(name, money, buildings):
    text = (Path(__file__).parent / "data" / f"{name}.txt").read_text("utf-8")
    lines = [line.split(": ", 1) for line in text.splitlines() if line and not line.startswith("#")]
    deals = [cards.split(", ") for who, cards in lines if who.startswith("deal")]
    unseen = {card for card in CARDS if card not in text and PRINTED[card]["symbols"] != "interrupt"}
    table = Table(new_game("ankh_morpork", num_players=len(deals)))
    for who, step in lines[len(deals) :]:
        resolve_unreported_chance(table, deals, unseen)
        action, _, reported = step.partition(" -> ")
        assert table.to_move == (-1 if who == "chance" else int(who)), step
        if "?" in action:
            action = action.replace("?", min(table.hand(table.to_move) & unseen))
        before = table.money, table.trouble
        assert changes(table.do(action), *before) == reported, step
    assert (table.money, table.buildings) == (money, buildings)


def test_the_golden_playthrough_is_unchanged():
    hint = "if the change is meant, run: python tests/support/ankh_morpork_playthrough.py"
    assert playthrough() == GOLDEN.read_text("utf-8"), hint
