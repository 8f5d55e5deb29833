"""The six interrupt cards, and the rulings on replies."""

import pytest

from support.ankh_morpork_position import AREAS, FILLER, NO_LORD_FIRST, Position, each_card, minion, roll

INTERRUPTS = ["Gaspode", "Susan", "Wallace Sonky", "Fresh Start Club", "Igor", "Doctor Mossy Lawn"]
BOARD = {"Dimwell": [1, 1, 1], "Unreal Estate": [0, 1, 0], "Nap Hill": [1, 0, 0]}
THEIRS = minion(1, "Dimwell")


def against(card, held, holder=1, **position):
    """Player 0 has the card, and another player what is held. An unused power holds the turn open."""
    hands = {0: [card], holder: held} if holder else {0: [card, *held]}
    defaults = {"hands": hands, "minions": BOARD, "trouble": ["Dimwell"], "buildings": {"Nap Hill": 0}}
    return Position(**defaults | position)


def replies(table):
    return {card for card in INTERRUPTS if any(name.endswith(f"with {card}") for name in table.options)}


def is_untouched(table):
    return (table.minions, table.trouble) == (BOARD, {"Dimwell"})


STOPPERS = {"Gaspode", "Susan", "Wallace Sonky"}
EVENT = "draw a random event"


@pytest.mark.parametrize(
    ("card", "actions", "offered"),
    [
        ("Mr Gryle", [THEIRS], {"Gaspode", "Susan"}),
        ("Errol", ["roll", "roll 7", THEIRS], STOPPERS),
        ("Carcer", ["roll", roll("Unreal Estate")], STOPPERS),
        ("The Dean", [EVENT, "remove"], STOPPERS),
        ("The Auditors", ["make each", THEIRS], STOPPERS),
        ("Burleigh & Stronginthearm", ["player_2", THEIRS], STOPPERS),
        ("Cosmo Lavish", ["player_2", THEIRS], STOPPERS),
        ("The Duckman", [THEIRS, "to Longwall"], {"Gaspode", "Wallace Sonky"}),
        ("The Bursar", [EVENT, THEIRS, "Nap Hill"], {"Gaspode", "Wallace Sonky"}),
        ("Nobby Nobbs", ["player_1"], {"Wallace Sonky"}),
    ],
)
def test_which_cards_answer_which_threat(card, actions, offered):
    table = against(card, INTERRUPTS, buildings={"Longwall": 0}).play(card, *actions)
    assert (table.to_move, replies(table), "skip" in table.options) == (1, offered, True)


@pytest.mark.parametrize(
    ("event", "buildings"),
    [("The Dragon", {}), ("Mysterious Murders", {}), ("Bloody Stupid Johnson", {"Unreal Estate": 1})],
)
def test_against_an_event_only_susan_stops_and_then_the_revivers_answer(event, buildings):
    table = against("Rincewind", INTERRUPTS, events_left=[event], buildings=buildings)
    table.play("Rincewind", roll("Unreal Estate"))
    assert (table.to_move, replies(table)) == (1, {"Susan"})
    assert replies(table.do("skip")) == {"Fresh Start Club", "Igor"}


def test_no_interrupt_answers_a_flood():
    table = against("Rincewind", INTERRUPTS, events_left=["Flood"], buildings={})
    table.play("Rincewind", roll("Unreal Estate"), roll("The Hippo"), "to Small Gods")
    assert (table.to_move, table.minions["Small Gods"], table.hand_sizes[1]) == (0, [0, 1, 0], 6)


def test_a_players_own_gamble_is_answered_by_susan_and_the_revivers_alone():
    table = against("Errol", INTERRUPTS, holder=0).play("Errol", "roll", "roll 1", minion(0, "Dimwell"))
    assert replies(table) == {"Susan"}
    assert replies(table.do("skip")) == {"Fresh Start Club", "Igor"}


def test_lifting_a_minion_triggers_nothing():
    table = against("Groat", INTERRUPTS, holder=0, minions={"Dimwell": [12]}).play("Groat", "lift")
    assert table.areas_offered == {"The Scours", "The Shades", "Longwall"}


@each_card("stop_player")
@pytest.mark.parametrize(
    ("threat", "actions"), [("Mr Gryle", [THEIRS]), ("The Duckman", [THEIRS, "to Longwall"])]
)
def test_gaspode_keeps_the_minion_and_the_trouble(card, threat, actions):
    table = against(threat, [card]).play(threat, *actions, card)
    assert is_untouched(table)
    assert (table.hand(1), card in table.discard, table.to_move) == (set(), True, 0)


@each_card("stop_removal")
def test_susan_keeps_the_minion(card):
    table = against("Mr Gryle", [card]).play("Mr Gryle", THEIRS, card)
    assert is_untouched(table)
    assert (table.hand(1), table.discard[-1]) == (set(), card)


def test_a_declined_interrupt_is_kept():
    table = against("Mr Gryle", ["Gaspode"]).play("Mr Gryle", THEIRS, "skip")
    assert (table.minions["Dimwell"], table.hand(1)) == ([1, 0, 1], {"Gaspode"})


def test_one_card_saves_one_minion():
    table = against("Rincewind", ["Susan", "Igor"], events_left=["The Dragon"], minions={"Dimwell": [0, 3]})
    table.play("Rincewind", EVENT, roll("Dimwell"), "Susan", "Igor", "Longwall")
    assert table.minions == {"Dimwell": [0, 1, 0], "Longwall": [0, 1, 0]}


def test_a_second_assassination_may_aim_at_the_minion_just_saved():
    table = against("Death", ["Gaspode"]).play("Death", THEIRS, "Gaspode", THEIRS)
    assert table.minions["Dimwell"] == [1, 0, 1]


@each_card("revive")
def test_revive_places_in_a_different_area_by_the_rules_of_minion(card):
    table = against("Mr Gryle", [card], minions={"Dimwell": [1, 2], "Longwall": [1]})
    table.play("Mr Gryle", THEIRS, card)
    assert (table.to_move, table.areas_offered) == (1, {"The Scours", "The Shades", "Longwall"})
    table.do("Longwall")
    assert (table.minions, table.trouble) == ({"Dimwell": [1, 1, 0], "Longwall": [1, 1, 0]}, {"Longwall"})
    assert (table.to_move, table.discard[-1]) == (0, card)


def test_a_players_last_minion_revives_anywhere_else():
    table = against("Mr Gryle", ["Igor"], minions={"Dimwell": [1, 1]}).play("Mr Gryle", THEIRS, "Igor")
    assert table.areas_offered == set(AREAS) - {"Dimwell"}


def test_replies_come_as_small_gods_then_stops_then_revivals_each_in_turn_order():
    table = Position(
        turn=1,
        hands={1: ["Rincewind"], 0: ["Susan", "Igor"], 2: ["Fresh Start Club"]},
        minions={"Dimwell": [2, 0, 2]},
        buildings={"Small Gods": 2},
        events_left=["The Dragon"],
    ).play("Rincewind", roll("Dimwell"))
    asked = []
    for _ in range(4):
        asked.append((table.to_move, replies(table), table.minions.get("Dimwell")))
        table.do("skip")
    everyone = [2, 0, 2]
    assert asked == [
        (2, set(), everyone),
        (0, {"Susan"}, everyone),
        (2, {"Fresh Start Club"}, None),
        (0, {"Igor"}, None),
    ]


def test_a_saved_minion_uses_up_the_removal_in_cull_rampage_and_murders():
    culled = against("The Auditors", ["Gaspode"]).play("The Auditors", "make each", THEIRS, "Gaspode")
    assert culled.minions == BOARD | {"Dimwell": [1, 1, 0]}
    rampage = against("Carcer", ["Gaspode"]).play("Carcer", "roll", roll("Dimwell"), THEIRS, "Gaspode")
    assert is_untouched(rampage.do(roll("Longwall")))
    murders = against("Rincewind", ["Susan"], events_left=["Mysterious Murders"])
    murders.play("Rincewind", EVENT, roll("Dimwell"), THEIRS, "Susan", roll("Longwall"), roll("Longwall"))
    assert is_untouched(murders)
    assert (rampage.to_move, murders.to_move) == (0, 0)


@pytest.mark.parametrize("first", [THEIRS, minion(0, "Nap Hill")])
def test_if_either_minion_of_a_swap_is_stopped_neither_moves(first):
    second = minion(0, "Nap Hill") if first == THEIRS else THEIRS
    table = against("The Bursar", ["Gaspode"]).scroll("The Bursar", f"exchange {first}", second, "Gaspode")
    assert is_untouched(table)


def fortunes(table):
    penalties = table.each_player("penalties")
    return table.money, table.hand(0), table.hand(1) - {"Wallace Sonky"}, table.buildings, penalties


@each_card("stop_scroll")
@pytest.mark.parametrize(
    ("scroll", "actions"),
    [
        ("Nobby Nobbs", ["player_1"]),
        ("Here'n'Now", ["roll", "roll 7", "player_1"]),
        ("Hubert", ["make player_1"]),
        ("The Beggars' Guild", ["player_1"]),
        ("Rosie Palm", ["player_1"]),
        ("Stanley", ["player_1"]),
        ("Cable Street Particulars", ["player_1"]),
        ("The Chair of Indefinite Studies", ["player_1"]),
        ("Dr Whiteface", ["player_1"]),
        ("The Fire Brigade", ["player_1"]),
        ("Cosmo Lavish", ["player_1"]),
        ("Reacher Gilt", ["Dimwell"]),
        ("Sybil Vimes", ["The Shades"]),
        ("The Duckman", [THEIRS, "to Longwall"]),
        ("Errol", ["roll", "roll 7", THEIRS]),
    ],
)
def test_sonky_cancels_a_scroll_before_any_card_is_shown_and_it_is_not_aimed_again(card, scroll, actions):
    hands = {0: [scroll, "Modo"], 1: [card, "Groat", "Hex"]}
    table = against(scroll, [], hands=hands, buildings={"Longwall": 0, "Dimwell": 1, "The Shades": 1})
    before = fortunes(table.scroll(scroll))
    table.do(*actions, card)
    assert fortunes(table) == before
    assert is_untouched(table)
    assert (table.each_player("known_cards"), card in table.discard) == ([[], [], []], True)
    assert table.powers_offered == {"Longwall"}  # so the scroll is over


def test_sonky_leaves_other_players_hit_and_the_other_symbols_to_resolve():
    robbed = against("Mr Boggis", ["Wallace Sonky"]).play("Mr Boggis", "take $2", "Wallace Sonky")
    assert (robbed.money, "place a minion in Dimwell" in robbed.options) == ([12, 10, 8], True)
    sanctuary = "The Ankh-Morpork Sunshine Dragon Sanctuary"
    assert against(sanctuary, ["Wallace Sonky"]).play(sanctuary, "collect", "Sonky").money == [11, 10, 9]
    culled = against("The Auditors", ["Wallace Sonky"]).play("The Auditors", "make each", THEIRS, "Sonky")
    assert culled.minions == BOARD | {"Dimwell": [1, 1, 0]}


def carcer_twice(**position):
    table = against("Carcer", [], hands={0: ["Carcer", "Mr Gryle"], 1: ["Wallace Sonky"]}, **position)
    return table.play("Carcer", "roll", roll("Unreal Estate"), "Wallace Sonky", roll("Dimwell"), THEIRS)


def test_sonky_saves_one_minion_from_carcer():
    assert carcer_twice().minions == BOARD | {"Dimwell": [1, 0, 1]}


def test_under_the_first_rulings_sonky_covers_both_of_carcers_rolls_and_nothing_after():
    table = carcer_twice(rules={"rulings": 1})
    assert is_untouched(table)
    assert table.play("Mr Gryle", THEIRS).minions["Dimwell"] == [1, 0, 1]


PAYMENTS = [
    ("Hubert", ["make player_2"], [10, 13, 7]),
    ("Burleigh & Stronginthearm", ["player_1"], [8, 12, 10]),
    ("Hobson's Livery Stable", ["player_1"], [8, 12, 10]),
]


@pytest.mark.parametrize(("scroll", "actions", "money"), PAYMENTS)
def test_one_who_is_only_to_be_paid_is_not_offered_sonky(scroll, actions, money):
    table = against(scroll, ["Wallace Sonky"]).scroll(scroll, *actions)
    assert (table.to_move, table.money, table.hand(1)) == (0, money, {"Wallace Sonky"})


@pytest.mark.parametrize(("scroll", "actions"), [payment[:2] for payment in PAYMENTS])
def test_under_the_first_rulings_a_payee_cancels_the_whole_scroll(scroll, actions):
    table = against(scroll, ["Wallace Sonky"], rules={"rulings": 1}).scroll(scroll, *actions, "Wallace Sonky")
    assert (table.money, is_untouched(table)) == ([10, 10, 10], True)


@pytest.mark.parametrize("card", ["Burleigh & Stronginthearm", "Cosmo Lavish"])
def test_sonky_played_by_the_victim_leaves_the_fee_paid(card):
    table = against(card, ["Wallace Sonky"]).play(card, "player_2", THEIRS, "Wallace Sonky")
    assert is_untouched(table)
    assert table.money == [8, 10, 12]


def test_sonky_declined_when_named_is_not_offered_again_for_the_building():
    table = against("The Fire Brigade", ["Wallace Sonky"], buildings={"Dimwell": 1})
    table.play("The Fire Brigade", "player_1", "skip", "refuse", "remove the building in Dimwell")
    assert (table.buildings, table.hand(1)) == ({}, {"Wallace Sonky"})


def test_a_buy_out_that_sonky_cancels_costs_none_of_six_buildings():
    buildings = dict.fromkeys(list(AREAS)[:6], 0) | {"Dimwell": 1}
    table = against("Reacher Gilt", ["Wallace Sonky"], buildings=buildings, personalities=NO_LORD_FIRST)
    table.play("Reacher Gilt", "buy the building in Dimwell", "Wallace Sonky")
    assert (table.buildings, "skip: end the turn" in table.options) == (buildings, True)


@pytest.mark.parametrize("card", ["Mr Shine", "The Senior Wrangler", "Doctor Hix"])
def test_placing_a_piece_or_trouble_never_triggers_sonky(card):
    table = against(card, ["Wallace Sonky"]).scroll(card, "in Unreal Estate")
    assert (table.to_move, table.hand(1)) == (0, {"Wallace Sonky"})


@each_card("take_back")
@pytest.mark.parametrize(("action", "money"), [("take $3", 13), ("skip", 10)])
def test_mossy_lawn_returns_the_card_and_ends_the_turn_with_the_usual_draw(card, action, money):
    table = against("Pink PussyCat Club", [card, "Groat"], holder=0)
    assert replies(table) == replies(table.play("Pink PussyCat Club")) == set()
    table.do(action, f"take back Pink PussyCat Club with {card}")
    assert (table.hand(0), table.discard[-1]) == ({"Pink PussyCat Club", "Groat"}, card)
    assert table.game.is_chance
    assert (table.draw().hand_sizes[0], table.money[0]) == (5, money)


def test_mossy_lawn_may_follow_a_power_and_forgoes_plays_that_are_owed():
    table = against("Drumknott", ["Doctor Mossy Lawn", "Groat"], holder=0)
    table.play("Drumknott", "play two", "use the power", "take back Drumknott")
    assert (table.hand(0), table.game.is_chance) == ({"Drumknott", "Groat"}, True)


@pytest.mark.parametrize(
    ("card", "actions"), [("Mr Bent", ["take a loan"]), ("Dr Whiteface", ["player_1", "refuse", "skip"])]
)
def test_a_card_that_became_a_loan_or_a_penalty_cannot_return(card, actions):
    table = against(card, ["Doctor Mossy Lawn"], holder=0).play(card, *actions)
    assert table.options == {"skip: end the turn", "use the power of Nap Hill"}


def test_mossy_lawn_is_no_use_in_another_players_turn():
    table = against("The Peeled Nuts", ["Doctor Mossy Lawn", *FILLER], buildings={}).play("The Peeled Nuts")
    assert (table.draw().turn, replies(table)) == (1, set())
