"""The scrolls that touch cards, money and personalities."""

import pytest

from support.ankh_morpork_position import FILLER, PRINTED, Position, each_card, minion


def number_on(card):
    return int(PRINTED[card]["effect"].split()[1])


def is_drawing(table, seat=0):
    return all(option.startswith(f"player_{seat} draws") for option in table.options)


# A power left unused holds the turn open, so that the hand can be counted before it is drawn up.
HELD_OPEN = {"buildings": {"Nap Hill": 0}}


@each_card("draw")
def test_draw(card):
    table = Position(hands={0: [card]}, **HELD_OPEN).scroll(card, "draw").draw()
    assert table.hand_sizes == [number_on(card), 0, 0]


@each_card("draw_per_building")
def test_draw_per_building(card):
    table = Position(hands={0: [card]}, buildings={"Nap Hill": 0, "Longwall": 0, "Dimwell": 1})
    assert table.scroll(card, "draw").draw().hand_sizes == [2, 0, 0]


@each_card("draw_discards")
def test_draw_discards_takes_four_at_random(card):
    table = Position(hands={0: [card]}, discard=FILLER).scroll(card, "draw")
    assert table.options == {f"player_0 draws {other} from the discards" for other in FILLER}
    assert (table.do(*FILLER[1:]).hand(0), table.discard) == (set(FILLER[1:]), FILLER[:1])


def test_history_monks_draw_a_card_of_this_turn_but_not_themselves():
    table = Position(hands={0: ["Pink PussyCat Club", "History Monks"]})
    table.play("Pink PussyCat Club", "skip").play("History Monks", "draw")
    assert (table.hand(0), table.discard) == ({"Pink PussyCat Club"}, [])


@each_card("discard")
def test_discard(card):
    table = Position(hands={0: [card, "Hex", "Gaspode"]}, **HELD_OPEN).scroll(card, "discard Gaspode")
    assert (table.hand(0), "Gaspode" in table.discard) == ({"Hex"}, True)
    assert "discard Hex" not in table.options


@each_card("cash_cards")
def test_cash_cards_takes_any_number(card):
    table = Position(hands={0: [card, *FILLER]}, **HELD_OPEN).scroll(card, *FILLER[:4], "skip")
    assert (table.hand(0), table.money) == ({FILLER[4]}, [10 + 4 * number_on(card), 10, 10])


@each_card("renew_hand")
@pytest.mark.parametrize("discarded", [0, 1, 3])
def test_renew_hand_discards_up_to_three_and_draws_up_counting_penalties(card, discarded):
    table = Position(hands={0: [card, *FILLER[:4]]}, penalties={0: ["Dr Whiteface"]}, **HELD_OPEN)
    table.scroll(card, *FILLER[:discarded], *["draw up"] * (discarded < 3))
    assert is_drawing(table) == (discarded > 0)
    assert table.draw().hand_sizes[0] == 4
    assert table.hand(0) & set(FILLER) == set(FILLER[discarded:4])


@each_card("play_two")
def test_play_two_owes_two_cards_each_with_its_own_chain(card):
    hand = [card, "Pink PussyCat Club", "Sergeant Angua", "The Peeled Nuts", "Groat", "Hex", "Modo"]
    table = Position(hands={0: hand}).scroll(card, "play two more")
    assert "skip: end the turn" not in table.options
    table.play("Pink PussyCat Club", "skip")
    assert "skip: end the turn" not in table.options
    table.play("The Peeled Nuts").play("Sergeant Angua")
    assert "skip: end the turn" in table.options
    table.play("Groat", "skip")
    assert is_drawing(table)
    assert table.hand(0) == {"Hex", "Modo"}


def test_play_two_goes_on_to_draw_up_when_playable_cards_run_out():
    table = Position(hands={0: ["Drumknott", "The Peeled Nuts", "Gaspode"]}).play("Drumknott", "play two")
    assert is_drawing(table)
    assert (table.hand(0), table.discard) == ({"Gaspode"}, ["Drumknott", "The Peeled Nuts"])


@each_card("loan")
def test_loan(card):
    table = Position(hands={0: [card, "Groat"]}).scroll(card, "take a loan")
    assert (table.money, table.each_player("loans"), table.discard) == ([20, 10, 10], [[card], [], []], [])
    assert "play Groat" in table.options


@each_card("earn_trouble")
def test_earn_trouble(card):
    table = Position(hands={0: [card]}, trouble=["Dimwell", "Longwall", "Nap Hill"])
    assert table.scroll(card, "take $1").money == [13, 10, 10]


@each_card("earn_buildings")
def test_earn_buildings_counts_every_colour(card):
    table = Position(hands={0: [card]}, buildings={"Small Gods": 0, "Longwall": 1, "Nap Hill": 2})
    assert table.scroll(card, "take $1").money == [13, 10, 10]


@each_card("earn_isle")
def test_earn_isle_counts_trolls_and_demons(card):
    isle = "Isle of Gods"
    table = Position(
        hands={0: [card]}, minions={isle: [1, 2], "Dimwell": [3]}, trolls={isle: 1}, demons={isle: 1}
    )
    assert table.scroll(card, "take $1").money == [15, 10, 10]


@each_card("earn_brawl")
def test_earn_brawl(card):
    minions = {"Dimwell": [1, 2], "Longwall": [5]}
    table = Position(hands={0: [card]}, minions=minions, trolls={"Dimwell": 1}, trouble=["Dimwell"])
    assert table.scroll(card).areas_offered == {"Dimwell"}
    assert table.do("Dimwell").money == [18, 10, 10]


@each_card("rob_one")
@pytest.mark.parametrize(("victim", "money"), [("player_1", [13, 7, 1]), ("player_2", [11, 10, 0])])
def test_rob_one_takes_what_there_is(card, victim, money):
    assert Position(money=[10, 10, 1], hands={0: [card]}).scroll(card, victim).money == money


@each_card("rob_all")
def test_rob_all(card):
    table = Position(4, money=[10, 10, 1, 0], hands={0: [card]})
    assert table.scroll(card, "take $2").money == [13, 8, 0, 0]


@each_card("force_payment")
def test_force_payment_is_between_two_other_players(card):
    table = Position(4, money=[10, 10, 10, 2], hands={0: [card]}).scroll(card, "make player_3 pay")
    assert table.options == {"make player_3 pay $3 to player_1", "make player_3 pay $3 to player_2"}
    assert table.do("player_2").money == [10, 10, 12, 0]
    assert Position(hands={0: [card]}).scroll(card, "make player_2 pay").money == [10, 13, 7]


@each_card("collect_alms")
def test_collect_alms_lets_each_choose_among_what_they_have(card):
    table = Position(4, money=[10, 10, 0, 0], hands={0: [card], 1: ["Groat"], 2: ["Hex", "Modo"]})
    table.scroll(card, "collect")
    assert (table.to_move, table.options) == (1, {"pay $1", "give Groat to player_0"})
    table.do("pay")
    assert (table.to_move, table.options) == (2, {"give Hex to player_0", "give Modo to player_0"})
    table.do("Modo")
    assert (table.to_move, table.money, table.hand(0)) == (0, [11, 9, 0, 0], {"Modo"})


@each_card("demand_cards")
def test_demand_cards_lets_the_giver_choose(card):
    def table():
        return Position(hands={0: [card], 1: ["Groat", "Hex", "Gaspode"], 2: ["Modo"]}, **HELD_OPEN)

    asked = table().scroll(card, "player_1")
    assert asked.to_move == 1
    assert (asked.do("Gaspode", "Groat").hand(0), asked.hand(1)) == ({"Gaspode", "Groat"}, {"Hex"})
    assert table().scroll(card, "player_2").hand(0) == {"Modo"}


@each_card("sell_card")
@pytest.mark.parametrize(("buyer", "money"), [(1, [12, 8, 1]), (2, [11, 10, 0])])
def test_sell_card(card, buyer, money):
    table = Position(money=[10, 10, 1], hands={0: [card, "Groat", "Hex"]}).scroll(card, f"player_{buyer}")
    assert table.to_move == 0
    assert (table.do("give Hex").hand(buyer), table.hand(0), table.money) == ({"Hex"}, {"Groat"}, money)


def test_with_no_card_to_sell_nothing_is_earned():
    table = Position(hands={0: ["The Seamstresses' Guild"]}, **HELD_OPEN).play("The Seamstresses' Guild")
    assert table.options == {"skip", "use the power of Nap Hill"}


@each_card("steal_card")
def test_steal_card_shows_two_at_random_and_keeps_one(card):
    table = Position(hands={0: [card], 1: FILLER}).scroll(card, "player_1")
    assert table.options == {f"player_1 shows {other}" for other in FILLER}
    table.do("Hex")
    assert len(table.options) == 4
    assert table.do("Modo").options == {"keep Hex", "keep Modo"}
    assert (table.do("keep Modo").hand(0), table.hand(1)) == ({"Modo"}, set(FILLER) - {"Modo"})


@pytest.mark.parametrize("hand", [[], ["Hex"]])
def test_stealing_from_a_short_hand(hand):
    assert Position(hands={0: ["Stanley"], 1: hand}).scroll("Stanley", "player_1").hand(0) == set(hand)


@each_card("raid_hand")
def test_raid_hand(card):
    table = Position(hands={0: [card], 1: ["Hex", "Gaspode"]}).scroll(card, "player_1")
    assert table.to_move == 0
    assert table.options == {"make player_1 discard Hex", "make player_1 discard Gaspode"}
    assert (table.do("Gaspode").hand(1), table.hand(0), table.discard[-1]) == ({"Hex"}, set(), "Gaspode")


@each_card("swap_hands")
def test_swap_hands_leaves_penalties_and_loans_where_they_are(card):
    table = Position(
        hands={0: [card, "Groat"], 2: ["Hex", "Modo"]},
        penalties={2: ["Dr Whiteface"]},
        loans={0: ["Mr Bent"]},
    ).scroll(card, "player_2")
    assert (table.hand(0), table.hand(2)) == ({"Hex", "Modo"}, {"Groat"})
    assert table.each_player("penalties") == [[], [], ["Dr Whiteface"]]
    assert table.each_player("loans") == [["Mr Bent"], [], []]


@each_card("extort_hand")
def test_extort_hand(card):
    def asked(money):
        return Position(money=[10, money], hands={0: [card]}).scroll(card, "player_1")

    paid = asked(5).do("pay $5", "skip")
    assert (paid.money, paid.discard) == ([15, 0, 10], [card])
    for refused in (asked(5).do("refuse"), asked(4)):
        refused.do("place a minion in Dimwell")
        assert (refused.each_player("penalties"), refused.discard) == ([[], [card], []], [])
        assert refused.money[0] == 10


def test_a_penalty_card_cannot_be_discarded_or_given():
    table = Position(hands={0: ["Modo", "Hex"]}, penalties={0: ["Dr Whiteface"]})
    assert table.play("Modo").options == {"discard Hex", "skip"}
    table = Position(hands={0: ["The Beggars' Guild"]}, penalties={1: ["Dr Whiteface"]})
    assert table.play("The Beggars' Guild", "player_1").hand(0) == set()


@each_card("extort_building")
def test_extort_building(card):
    buildings = {"Dimwell": 1, "Longwall": 1, "Nap Hill": 2}

    def asked(money):
        return Position(money=[10, money], hands={0: [card]}, buildings=buildings).scroll(card, "player_1")

    paid = asked(5).do("pay $5")
    assert (paid.money, paid.buildings) == ([15, 0, 10], buildings)
    assert asked(4).do("skip").buildings == buildings
    refused = asked(5).do("refuse")
    assert (refused.to_move, refused.areas_offered) == (0, {"Dimwell", "Longwall"})
    assert refused.do("Longwall").buildings == {"Dimwell": 1, "Nap Hill": 2}


@each_card("gamble_bank")
@pytest.mark.parametrize(("die", "money"), [(2, 10), (6, 10), (7, 14), (12, 14)])
def test_gamble_bank(card, die, money):
    table = Position(hands={0: [card]}).scroll(card, "roll")
    assert table.game.chance_outcomes() == [(face, 1 / 12) for face in range(12)]
    assert table.do(f"roll {die}").money == [money, 10, 10]


def test_a_lost_bank_gamble_costs_what_the_player_chooses_among_what_they_can():
    def lost(money, minions):
        table = Position(money=[money], hands={0: ["CMOT Dibbler"]}, minions={"Dimwell": [minions, 1]})
        return table.play("CMOT Dibbler", "roll", "roll 1")

    def left(table):
        return table.money[0], table.minions["Dimwell"][0]

    assert lost(2, 1).options == {"pay $2", f"remove {minion(0, 'Dimwell')}"}
    assert left(lost(2, 1).do("pay")) == (0, 1)
    assert left(lost(2, 1).do("remove")) == (2, 0)
    assert [left(lost(1, 1)), left(lost(2, 0)), left(lost(1, 0))] == [(1, 0), (0, 0), (1, 0)]


@each_card("gamble_theft")
def test_gamble_theft(card):
    def rolled(die):
        return Position(hands={0: [card]}, minions={"Dimwell": [1, 1]}).scroll(card, "roll", f"roll {die}")

    assert rolled(7).do("player_2").money == [13, 10, 7]
    assert (rolled(1).minions, rolled(1).money) == ({"Dimwell": [0, 1, 0]}, [10, 10, 10])
    for table in (rolled(2), rolled(6)):
        assert is_drawing(table)
        assert (table.minions, table.money) == ({"Dimwell": [1, 1, 0]}, [10, 10, 10])


UNUSED = {"Lord Vetinari", "Dragon King of Arms", "Chrysoprase", "Commander Vimes"}


@each_card("peek_personalities")
def test_peek_personalities_hides_one_at_random(card):
    table = Position(hands={0: [card]}).scroll(card, "see all but one")
    assert table.options == {f"player_0 sees all but {name}" for name in UNUSED}
    assert set(table.do("Chrysoprase").each_player("seen_unused")[1]) == UNUSED - {"Chrysoprase"}


@each_card("swap_personality")
def test_swap_personality_never_returns_the_one_given_up(card):
    table = Position(hands={0: [card]}).scroll(card, "exchange")
    assert table.options == {f"player_0 becomes {name}" for name in UNUSED}
    assert table.do("Commander Vimes").view(0)["personality"] == "Commander Vimes"
