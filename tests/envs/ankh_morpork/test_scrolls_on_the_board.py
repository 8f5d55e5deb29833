"""The scrolls that place, move and remove pieces."""

import pytest

from support.ankh_morpork_position import AREAS, NO_LORD_FIRST, Position, each_card, minion, roll

NEXT_TO_DIMWELL = {"The Scours", "The Shades", "Longwall"}
NEAR_THE_UNIVERSITY = {
    "Unreal Estate",
    "Dolly Sisters",
    "Dragon's Landing",
    "Small Gods",
    "Isle of Gods",
    "Seven Sleepers",
    "Nap Hill",
}
BRAWL = {"minions": {"Dimwell": [1, 1, 1], "Longwall": [1, 1, 0]}, "trouble": ["Dimwell"]}


@each_card("gamble_removal")
def test_gamble_removal(card):
    def rolled(die):
        return Position(hands={0: [card]}, **BRAWL).scroll(card, "roll", f"roll {die}")

    won = rolled(7)
    assert won.options == {f"remove {minion(seat, 'Dimwell')}" for seat in range(3)}
    assert (won.do("player_2's").minions["Dimwell"], won.trouble) == ([1, 1, 0], set())
    lost = rolled(1)
    assert lost.options == {f"remove {minion(0, area)}" for area in ("Dimwell", "Longwall")}
    assert lost.do("Longwall").minions["Longwall"] == [0, 1, 0]
    for table in (rolled(2), rolled(6)):
        assert (table.game.is_chance, table.minions) == (True, BRAWL["minions"])


@each_card("rampage")
def test_rampage_rolls_twice_trouble_or_not(card):
    table = Position(hands={0: [card]}, **BRAWL).scroll(card, "roll", roll("Longwall"))
    assert table.options == {f"remove {minion(seat, 'Longwall')}" for seat in (0, 1)}
    table.do("player_1's", roll("Longwall"))  # with no other there, the player's own goes
    assert table.minions == {"Dimwell": [1, 1, 1]}
    assert "roll 1: Dolly Sisters" not in table.options


@each_card("expel")
def test_expel_takes_any_minion_from_unreal_estate(card):
    area = "Unreal Estate"
    table = Position(hands={0: [card]}, minions={area: [1, 1], "Dimwell": [0, 1]}, trolls={area: 1}).scroll(
        card
    )
    victims = (minion(0, area), minion(1, area), f"a troll in {area}")
    assert table.options == {"skip", *(f"remove {victim}" for victim in victims)}
    assert table.do("a troll").trolls == {}


@each_card("cull")
def test_cull_goes_in_turn_order_and_each_picks_their_own(card):
    minions = {"Dimwell": [1, 1, 1], "Longwall": [1, 1, 1]}
    table = Position(turn=1, hands={1: [card]}, minions=minions, trouble=minions).play(card, "make each")
    for seat in (2, 0):
        assert (table.to_move, table.options) == (seat, {f"remove {minion(seat, area)}" for area in minions})
        table.do("Dimwell")
    assert (table.minions, table.trouble) == ({"Dimwell": [0, 1, 0], "Longwall": [1, 1, 1]}, {"Longwall"})


@each_card("paid_assassination")
def test_paid_assassination(card):
    table = Position(hands={0: [card]}, **BRAWL).scroll(card, "player_1")
    assert table.options == {f"assassinate {minion(seat, 'Dimwell')}" for seat in (1, 2)}
    assert (table.do("player_2's").minions["Dimwell"], table.money) == ([1, 1, 0], [8, 12, 10])


@each_card("hire_assassin")
def test_hire_assassin_lets_the_hired_player_pick_any_but_the_hirers(card):
    table = Position(hands={0: [card]}, **BRAWL).scroll(card, "player_1")
    assert (table.to_move, table.options) == (1, {f"remove {minion(seat, 'Dimwell')}" for seat in (1, 2)})
    assert (table.do("player_2's").minions["Dimwell"], table.money) == ([1, 1, 0], [8, 12, 10])


@pytest.mark.parametrize("card", ["Burleigh & Stronginthearm", "Cosmo Lavish", "Hobson's Livery Stable"])
def test_a_fee_must_be_there_in_full_and_may_be_paid_with_no_target(card):
    poor = Position(money=[1], hands={0: [card]}, buildings={"Nap Hill": 0}, **BRAWL)
    assert poor.play(card).options == {"skip", "use the power of Nap Hill"}
    assert Position(money=[2], hands={0: [card]}).play(card, "player_2").money == [0, 10, 12]


@each_card("push_minion")
def test_push_minion_moves_another_players_next_door_with_the_trouble_rules(card):
    table = Position(hands={0: [card]}, trolls={"Nap Hill": 1}, **BRAWL).scroll(card)
    pieces = (minion(1, "Dimwell"), minion(2, "Dimwell"), minion(1, "Longwall"), "a troll in Nap Hill")
    assert table.options == {"skip", *(f"move {piece}" for piece in pieces)}
    assert table.do(minion(2, "Dimwell")).areas_offered == NEXT_TO_DIMWELL
    table.do("to Longwall")
    assert (table.minions, table.trouble) == ({"Dimwell": [1, 1, 0], "Longwall": [1, 1, 1]}, {"Longwall"})


def test_a_demon_that_is_moved_follows_the_usual_trouble_rules():
    table = Position(hands={0: ["The Duckman"]}, demons={"Dimwell": 1}, trouble=["Dimwell"])
    table.play("The Duckman", "a demon", "to Longwall")
    assert (table.demons, table.trouble) == ({"Longwall": 1}, set())


@each_card("flee_trouble")
def test_flee_trouble(card):
    table = Position(hands={0: [card]}, **BRAWL).scroll(card)
    assert table.options == {"skip", f"move {minion(0, 'Dimwell')}"}
    assert table.do("move").areas_offered == NEXT_TO_DIMWELL
    assert (table.do("to The Shades").minions["The Shades"], table.trouble) == ([1, 0, 0], set())


@each_card("relocate")
def test_relocate(card):
    table = Position(hands={0: [card]}, **BRAWL).scroll(card)
    assert table.options == {"skip", *(f"move {minion(0, area)}" for area in ("Dimwell", "Longwall"))}
    assert table.do("Longwall").areas_offered == set(AREAS) - {"Longwall"}
    table.do("to Nap Hill")
    assert (table.minions["Nap Hill"], table.minions["Longwall"]) == ([1, 0, 0], [0, 1, 0])


@each_card("paid_relocate")
def test_paid_relocate(card):
    table = Position(hands={0: [card]}, minions={"Dimwell": [1]}).scroll(card, "player_2", "to Nap Hill")
    assert (table.minions, table.money) == ({"Nap Hill": [1, 0, 0]}, [8, 10, 12])


@each_card("swap_minions")
def test_in_a_swap_both_leave_and_then_both_arrive(card):
    table = Position(
        hands={0: [card]}, minions={"Dimwell": [0, 1, 1]}, trolls={"Nap Hill": 1}, trouble=["Nap Hill"]
    )
    table.scroll(card, "a troll")
    assert table.areas_offered == {"Dimwell"}
    table.do(minion(1, "Dimwell"))
    assert (table.minions, table.trolls) == ({"Dimwell": [0, 0, 1], "Nap Hill": [0, 1, 0]}, {"Dimwell": 1})
    assert table.trouble == {"Dimwell"}


def test_a_swap_needs_minions_in_two_areas():
    table = Position(hands={0: ["The Bursar", "Groat"]}, minions={"Dimwell": [1, 1]}).play("The Bursar")
    assert table.options == {"play Groat", "skip: end the turn"}


@each_card("place_quietly")
def test_place_quietly(card):
    table = Position(hands={0: [card]}, minions={"Dimwell": [1], "Nap Hill": [0, 1]}).scroll(card)
    assert table.areas_offered == set(AREAS)
    assert (table.do("Nap Hill").minions["Nap Hill"], table.trouble) == ([1, 1, 0], set())


@each_card("place_in_trouble")
def test_place_in_trouble_needs_no_minion_nearby(card):
    table = Position(hands={0: [card]}, minions={"Dimwell": [1]}, trouble=["Nap Hill"]).scroll(card)
    assert table.areas_offered == {"Nap Hill"}
    assert (table.do("Nap Hill").minions["Nap Hill"], table.trouble) == ([1, 0, 0], {"Nap Hill"})


@each_card("place_at_building")
def test_place_at_building_needs_no_minion_nearby(card):
    minions = {"Dimwell": [1], "Small Gods": [0, 1]}
    table = Position(hands={0: [card]}, minions=minions, buildings={"Small Gods": 0, "Longwall": 1})
    assert table.scroll(card).areas_offered == {"Small Gods"}
    assert (table.do("Small Gods").minions["Small Gods"], table.trouble) == ([1, 1, 0], {"Small Gods"})


@each_card("place_near_university")
def test_place_near_university_needs_no_minion_nearby(card):
    count = {"Archchancellor Ridcully": 2, "The Senior Wrangler": 1}[card]
    table = Position(hands={0: [card]}, minions={"The Shades": [1]}).scroll(card)
    for _ in range(count):
        assert (table.areas_offered, "skip" in table.options) == (NEAR_THE_UNIVERSITY, True)
        table.do("Nap Hill")
    assert (table.game.is_chance, table.minions["Nap Hill"]) == (True, [count, 0, 0])


@pytest.mark.parametrize(
    ("opening", "trouble"),
    [
        (["play Mr Shine", "lift"], {"Small Gods"}),
        (["play The Smoking Gnu", "lift"], {"Small Gods"}),
        (["play Willikins", "lift"], {"Small Gods", "Dolly Sisters"}),
        (["play The Senior Wrangler", "draw a random event", "lift"], {"Small Gods", "Dolly Sisters"}),
        (["use the power of Dolly Sisters"], {"Small Gods", "Dolly Sisters"}),
    ],
)
def test_lifting_applies_to_every_way_of_placing(opening, trouble):
    table = Position(
        hands={0: ["Mr Shine", "The Smoking Gnu", "Willikins", "The Senior Wrangler"]},
        minions={"Dimwell": [12], "Dolly Sisters": [0, 1]},
        buildings={"Dolly Sisters": 0},
        trouble=["Dimwell", "Small Gods"],
    ).do(*opening)
    if table.minions["Dimwell"][0] == sum(counts[0] for counts in table.minions.values()):  # still in the air
        assert "Dimwell" not in table.areas_offered
        table.do("place a minion in Dolly Sisters")
    assert (table.minions["Dimwell"][0], sum(counts[0] for counts in table.minions.values())) == (11, 12)
    assert table.trouble == trouble


@each_card("trouble_anywhere")
def test_trouble_anywhere_may_go_in_an_empty_area(card):
    table = Position(hands={0: [card]}, trouble=["Dimwell"]).scroll(card)
    assert table.areas_offered == set(AREAS) - {"Dimwell"}
    assert table.do("Nap Hill").trouble == {"Dimwell", "Nap Hill"}


@each_card("trouble_spreads")
def test_trouble_spreads_next_door_even_to_an_empty_area(card):
    table = Position(hands={0: [card]}, trouble=["Dimwell", "The Shades"]).scroll(card)
    assert table.areas_offered == {"The Scours", "The Hippo", "Longwall"}
    assert table.do("The Hippo").trouble == {"Dimwell", "The Shades", "The Hippo"}


@each_card("build_half_price")
def test_a_half_price_building_keeps_its_full_value(card):
    table = Position(
        money=[41],
        personalities=["Chrysoprase", "Lord Rust", "Lord de Worde"],
        hands={0: [card]},
        minions={"Small Gods": [1], "Dimwell": [1]},
        trouble=["Dimwell"],
    )
    assert table.scroll(card).options == {"build in Small Gods at half price", "skip"}
    assert (table.do("Small Gods").money[0], table.buildings) == (32, {"Small Gods": 0})
    table.draw()  # the others have no cards, and pass
    assert table.outcome == ([0], "personality")


def buy_out(card, **more):
    buildings = {"Longwall": 1, "Nap Hill": 2, "Small Gods": 1, "Seven Sleepers": 1} | more
    trouble = ["Nap Hill", "Small Gods"]
    return Position(
        money=[12], hands={0: [card]}, buildings=buildings, trouble=trouble, personalities=NO_LORD_FIRST
    ).scroll(card)


@each_card("buy_out_calm")
def test_buy_out_calm(card):
    table = buy_out(card)
    assert table.areas_offered == {"Longwall"}
    assert (table.do("Longwall").buildings["Longwall"], table.money) == (0, [0, 22, 10])


@each_card("buy_out_troubled")
def test_buy_out_troubled(card):
    table = buy_out(card)
    assert table.areas_offered == {"Nap Hill"}
    assert (table.do("Nap Hill").buildings["Nap Hill"], table.money) == (0, [0, 10, 22])
    assert "Nap Hill" in table.trouble


def test_buying_out_a_seventh_building_gives_one_up():
    own = {"Dolly Sisters", "Unreal Estate", "The Scours", "The Hippo", "The Shades", "Dimwell"}
    table = buy_out("Reacher Gilt", **dict.fromkeys(own, 0)).do("buy the building in Nap Hill")
    assert table.areas_offered == own
    owned = {area for area, seat in table.do("Dimwell").buildings.items() if seat == 0}
    assert owned == own - {"Dimwell"} | {"Nap Hill"}
