"""The personalities' conditions, control, points, tie-breaks, and every way in which a game ends."""

import pytest

from support.ankh_morpork_position import AREAS, FILLER, LORDS, Position

NUTS = "The Peeled Nuts"
RIVALS = ["Commander Vimes", "Dragon King of Arms", "Lord Vetinari", "Lord Rust"]


def wins_as(personality, players=3, **position):
    """Whether player 0 wins when the last player's turn has ended."""
    rivals = [rival for rival in RIVALS if rival != personality]
    hands = {players - 1: [NUTS], 0: FILLER}
    table = Position(players, turn=players - 1, personalities=[personality, *rivals], hands=hands, **position)
    outcome = table.play(NUTS).draw().outcome
    assert outcome in (None, ([0], "personality"))
    return outcome is not None


def spread(areas):
    return {area: [1] for area in AREAS[:areas]}


@pytest.mark.parametrize(("players", "areas"), [(2, 11), (3, 10), (4, 9)])
def test_vetinari_needs_minions_in_areas_free_of_demons(players, areas):
    assert wins_as("Lord Vetinari", players, minions=spread(areas), trolls={AREAS[0]: 3})
    assert not wins_as("Lord Vetinari", players, minions=spread(areas - 1), buildings={"Nap Hill": 0})
    assert not wins_as("Lord Vetinari", players, minions=spread(areas), demons={AREAS[0]: 1})


@pytest.mark.parametrize("lord", LORDS)
@pytest.mark.parametrize(("players", "areas"), [(2, 7), (3, 5), (4, 4)])
def test_the_lords_need_to_control_areas(lord, players, areas):
    assert wins_as(lord, players, minions=spread(areas))
    assert not wins_as(lord, players, minions=spread(areas - 1))


@pytest.mark.parametrize(
    ("minions", "builder", "trolls", "demons", "is_controlled"),
    [
        ([0, 0, 0], 0, 0, 0, True),
        ([1, 1, 0], None, 0, 0, False),
        ([1, 1, 0], 0, 0, 0, True),
        ([2, 1, 0], 1, 0, 0, False),
        ([2, 1, 1], None, 1, 0, True),  # each rival counts alone
        ([2, 0, 0], None, 2, 0, False),
        ([2, 0, 0], 0, 2, 0, True),
        ([5, 0, 0], 0, 0, 1, False),
    ],
)
def test_control(minions, builder, trolls, demons, is_controlled):
    area = "Nap Hill"
    pieces = {"minions": spread(4) | {area: minions}, "trolls": {area: trolls}, "demons": {area: demons}}
    buildings = {} if builder is None else {area: builder}
    assert wins_as("Lord Rust", buildings=buildings, trouble=[area], **pieces) == is_controlled


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_dragon_king_needs_eight_trouble_markers(players):
    assert wins_as("Dragon King of Arms", players, trouble=AREAS[:8])
    assert not wins_as("Dragon King of Arms", players, trouble=AREAS[:7])


@pytest.mark.parametrize(
    ("money", "position"),
    [
        (50, {}),
        (26, {"buildings": {"Small Gods": 0, "Dimwell": 0}}),
        (44, {"buildings": {"Small Gods": 0, "Dimwell": 0}, "demons": {"Small Gods": 1}}),
        (74, {"loans": {0: ["Mr Bent", "The Bank of Ankh-Morpork"]}}),
    ],
)
def test_chrysoprase_needs_to_be_worth_fifty(money, position):
    assert wins_as("Chrysoprase", money=[money], **position)
    assert not wins_as("Chrysoprase", money=[money - 1], **position)


def test_another_personalitys_condition_does_not_win():
    assert not wins_as("Commander Vimes", minions=spread(12), money=[60], trouble=AREAS)


def test_a_condition_is_tested_only_at_the_start_of_its_players_turn():
    table = Position(
        money=[45],
        personalities=["Chrysoprase", *LORDS],
        hands={0: ["The Royal Mint"], 1: ["Nobby Nobbs", "Groat"]},
    )
    assert (table.play("The Royal Mint", "take $5").draw().money[0], table.outcome) == (50, None)
    table.play("Nobby Nobbs", "player_0", "skip").draw()
    assert (table.to_move, table.outcome) == (0, None)


@pytest.mark.parametrize(
    ("card", "position", "actions"),
    [
        (NUTS, {}, []),
        ("Hex", {}, ["draw 3"]),
        ("Rincewind", {"events_left": ["Fog"]}, []),
    ],
)
def test_vimes_wins_at_once_when_the_last_card_is_taken_by_any_means(card, position, actions):
    personalities = ["Lord Rust", "Lord de Worde", "Commander Vimes"]
    table = Position(personalities=personalities, money=[40], hands={0: [card]}, deck=["Ruby"], **position)
    assert table.play(card, *actions).outcome == ([2], "deck")
    assert table.game.returns() == [-0.5, -0.5, 1.0]
    assert table.view(1)["result"]["personalities"] == personalities


def test_the_last_card_ends_the_game_in_the_middle_of_a_power_or_a_card():
    table = Position(hands={0: ["Groat"]}, deck=["Ruby"], buildings={"Unreal Estate": 0})
    assert table.do("use the power").outcome == ([0], "deck")
    table = Position(money=[9, 10, 0], hands={0: ["The Clacks"]}, deck=["Ruby", "Death"])
    assert table.play("The Clacks", "draw 2", "Ruby").outcome == ([1], "deck")  # its $2 never came


def on_points(players=3, **position):
    table = Position(players, hands={0: [NUTS]}, deck=["Ruby"], **position).play(NUTS)
    if table.powers_offered:
        table.do("skip")
    assert table.outcome[1] == "deck"
    return table


TWO_LOANS = {"loans": {0: ["Mr Bent", "The Bank of Ankh-Morpork"]}}


@pytest.mark.parametrize(
    ("money", "position", "points"),
    [
        (7, {}, 7),
        (0, {"minions": {"Dimwell": [2], "Longwall": [1]}, "trolls": {"Dimwell": 1}}, 15),
        (0, {"buildings": {"Small Gods": 0, "Dimwell": 0}, "retired": ["Dimwell"]}, 24),
        (3, {"minions": {"Dimwell": [2], "Longwall": [1]}, "demons": {"Dimwell": 1}}, 8),
        (3, {"buildings": {"Small Gods": 0, "Dimwell": 0}, "demons": {"Small Gods": 1}}, 9),
        (25, TWO_LOANS, 1),
        (23, TWO_LOANS | {"minions": {"Dimwell": [4]}}, 23 - 12 - 15 + 20),
        (11, TWO_LOANS | {"minions": {"Dimwell": [4]}}, 11 - 30 + 20),
        (4, {"penalties": {0: ["Dr Whiteface"]}}, 4),
    ],
)
def test_points(money, position, points):
    assert on_points(money=[money, points - 1, 0], **position).outcome[0] == [0]
    assert on_points(money=[money, points + 1, 0], **position).outcome[0] == [1]


@pytest.mark.parametrize(
    ("money", "position", "winners"),
    [
        ([12, 12, 0], {"buildings": {"Small Gods": 1, "Longwall": 0, "Dimwell": 0}}, [1]),
        ([18, 18, 0], {"buildings": {"Longwall": 0, "Nap Hill": 1, "Small Gods": 2}}, [0, 1]),
        ([12, 24, 0], {"buildings": {"Small Gods": 0, "Dimwell": 1}, "retired": ["Small Gods"]}, [1]),
        ([30, 24, 0], {"buildings": {"Small Gods": 0, "Dimwell": 1}, "demons": {"Small Gods": 1}}, [0]),
        ([10, 10, 10], {}, [0, 1, 2]),
    ],
    ids=["dearest", "among the tied only", "retired breaks none", "under a demon it does", "shared by all"],
)
def test_a_tie_goes_to_the_dearest_city_area_card(money, position, winners):
    assert on_points(money=money, **position).outcome[0] == winners


def test_a_shared_win_is_paid_in_shares():
    assert on_points(4, money=[20, 20]).game.returns() == pytest.approx([1 / 3, 1 / 3, -1 / 3, -1 / 3])


@pytest.mark.parametrize(("number", "outcome"), [(999, None), (1000, ([0, 1, 2], "truncated"))])
def test_a_game_is_truncated_after_a_thousand_turns(number, outcome):
    table = Position(turn_number=number, money=[30], hands={0: [NUTS], 1: FILLER}).play(NUTS).draw()
    assert (table.outcome, table.game.returns()) == (outcome, [0, 0, 0])
