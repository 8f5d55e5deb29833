"""What a seat knows, and what it must not."""

import numpy as np
import pytest

from morpork.envs import ankh_morpork_v0, from_view
from support.ankh_morpork_position import AREAS, FILLER, LORDS, Position, Table, minion, roll

NUTS = "The Peeled Nuts"


def known(table, viewer):
    return [set(cards) for cards in table.each_player("known_cards", viewer)]


def samples(table, seat, count=30):
    rng = np.random.default_rng(0)
    return [Table(from_view(table.view(seat), rng)) for _ in range(count)]


def personalities_sampled(table, viewer, seat):
    return {sample.view(seat)["personality"] for sample in samples(table, viewer, 60)}


def test_everyone_sees_the_public_facts_and_only_their_own_secrets():
    table = Position(
        money=[1, 2, 3],
        hands={0: ["Groat"], 1: ["Hex", "Modo"]},
        loans={1: ["Mr Bent"]},
        penalties={2: ["Dr Whiteface"]},
        discard=["Librarian"],
        minions={"Dimwell": [1, 2]},
        events_left=["Fog"],
    )
    view = table.view(2)
    assert [(player["money"], player["hand_size"]) for player in view["players"]] == [(1, 1), (2, 2), (3, 0)]
    assert (view["players"][1]["loans"], view["players"][2]["penalties"]) == (["Mr Bent"], ["Dr Whiteface"])
    assert (view["deck"], view["discard"], len(view["events"])) == (95, ["Librarian"], 11)
    assert (view["areas"][7]["minions"], view["personality"], view["legal"]) == ([1, 2, 0], LORDS[2], [])
    for secret in ("Groat", "Hex", "Modo", *LORDS[:2]):
        assert secret not in str(view) + table.game.render(2) + table.game.render()


def test_a_giver_knows_where_the_cards_went_and_onlookers_do_not():
    table = Position(hands={0: ["The Beggars' Guild"], 1: FILLER})
    table.play("The Beggars' Guild", "player_1", "Hex", "Modo")
    assert (known(table, 1), known(table, 2)) == ([{"Hex", "Modo"}, set(), set()], [set()] * 3)


def test_a_thief_knows_the_card_shown_and_left_and_the_victim_the_one_taken():
    table = Position(hands={0: ["Stanley"], 1: FILLER}).play("Stanley", "player_1", "Hex", "Modo", "keep Hex")
    assert (known(table, 0)[1], known(table, 1)[0], known(table, 2)) == ({"Modo"}, {"Hex"}, [set()] * 3)


def test_a_raider_knows_the_rest_of_the_hand_and_samples_respect_it():
    table = Position(hands={0: ["Cable Street Particulars"], 1: FILLER, 2: ["Drumknott"]})
    table.play("Cable Street Particulars", "player_1", "discard Hex")
    assert (known(table, 0)[1], known(table, 2)[1]) == (set(FILLER) - {"Hex"}, set())
    assert all(sample.hand(1) == table.hand(1) for sample in samples(table, 0, 5))


def test_all_know_the_cards_drawn_from_the_discards_or_taken_back():
    table = Position(hands={0: ["History Monks"]}, discard=["Hex"]).play("History Monks", "draw")
    assert known(table, 1)[0] == known(table, 2)[0] == {"Hex"}
    table = Position(hands={0: [NUTS, "Doctor Mossy Lawn"]}).play(NUTS, "take back")
    assert known(table, 1)[0] == known(table, 2)[0] == {NUTS}


def test_knowledge_follows_swapped_hands():
    chair = "The Chair of Indefinite Studies"
    table = Position(hands={0: ["Drumknott", "History Monks", chair, "Hex"], 1: ["Modo"]})
    table.play("Drumknott", "play two").play("History Monks", "draw").do(
        "Groat", "Librarian", "Mr Gryle", NUTS
    )
    table.do("skip").scroll(chair, "player_1")
    drawn = {"Groat", "Librarian", "Mr Gryle", NUTS}
    assert (known(table, 0)[1], known(table, 1)[0]) == (drawn | {"Hex"}, {"Modo"})
    assert known(table, 2) == [set(), drawn, set()]


@pytest.mark.parametrize("given", [("Hex", "Modo"), ("Groat", "Modo")])
def test_a_known_card_is_forgotten_once_it_may_have_changed_hands_unseen(given):
    table = Position(hands={0: ["Rosie Palm", "Hex"], 1: [NUTS, "Groat", "Modo"], 2: ["The Beggars' Guild"]})
    table.scroll("Rosie Palm", "player_1").play(NUTS).draw()
    assert known(table, 0)[1] == {"Hex"}
    table.do("demand 2 cards from player_1", *given)
    assert known(table, 0) == [set()] * 3


def test_a_known_card_is_still_known_when_its_holder_gives_the_knower_another():
    hands = {0: ["Drumknott", "Rosie Palm", "The Beggars' Guild", "Hex"], 1: ["Groat", "Modo"]}
    table = Position(hands=hands).play("Drumknott", "play two").scroll("Rosie Palm", "player_1", "give Hex")
    assert known(table.do("player_1", "Groat", "Modo"), 0)[1] == {"Hex"}


def test_personalities_seen_or_given_up_are_not_a_rivals_until_that_rival_plays_zorgo():
    zorgo = "Zorgo the Retro-phrenologist"
    seen = {"Lord Vetinari", "Dragon King of Arms", "Commander Vimes"}
    table = Position(hands={0: ["Mrs Cake"], 1: [zorgo]}).play("Mrs Cake", "see all", "Chrysoprase")
    assert personalities_sampled(table, 0, 1) == {*LORDS[1:], "Chrysoprase"}
    assert table.each_player("seen_unused", 2) == [[], [], []]
    table.do("skip", "exchange", "becomes Commander Vimes")
    assert [set(names) for names in table.each_player("seen_unused", 0)] == [set(), set(), seen]
    assert table.each_player("seen_unused", 1) == [["Lord Rust"], [], ["Lord Rust"]]


def test_a_player_who_began_a_turn_meeting_a_condition_is_not_that_personality_until_zorgo():
    table = Position(
        hands={0: [NUTS], 1: ["Zorgo the Retro-phrenologist", "Groat"], 2: ["Hex", "Modo"]},
        personalities=["Lord Rust", "Commander Vimes", "Lord de Worde"],
        money=[10, 50],
        minions={area: [0, 1] for area in AREAS[:5]},
    )
    assert table.each_player("ruled_out", 2) == [[], [], []]
    table.play(NUTS).draw()
    assert table.each_player("ruled_out", 2) == [[], [*LORDS, "Chrysoprase"], []]
    assert personalities_sampled(table, 2, 1) == {"Lord Vetinari", "Dragon King of Arms", "Commander Vimes"}
    table.play("Zorgo the Retro-phrenologist", "exchange", "becomes Lord Vetinari")
    assert table.each_player("ruled_out", 2) == [[], [], []]


def seated(table):
    """The position as a PettingZoo game."""
    env = ankh_morpork_v0.raw_env(len(table.seats), render_mode="ansi")
    env.reset(seed=0)
    env._game, env.agent_selection = table.game, f"player_{table.to_move}"
    return env


def told(env, agent):
    seen = env.observe(agent)
    arrays = seen["observation"].tobytes(), seen["action_mask"].tobytes()
    return env.view(agent), arrays, env.infos[agent], env.rewards, env.render(agent), env.agent_selection


def assert_twins(first, second, last_actions):
    """Each game takes its own last actions through PettingZoo. Players 0 and 2 are then told the same."""
    envs = seated(first), seated(second)
    for env, actions in zip(envs, last_actions, strict=True):
        for name in actions:
            (action,) = (
                each["id"] for each in env.view(env.agent_selection)["legal"] if name in each["name"]
            )
            env.step(action)
    assert first.hand(1) != second.hand(1)
    for agent in ("player_0", "player_2"):
        assert told(envs[0], agent) == told(envs[1], agent)


THEIRS = minion(1, "Dimwell")


@pytest.mark.parametrize(
    ("interrupt", "card", "actions"),
    [
        ("Gaspode", "Mr Gryle", [THEIRS]),
        ("Gaspode", "Canting Crew", [THEIRS, "to Longwall"]),
        ("Susan", "Mr Gryle", [THEIRS]),
        ("Susan", "Rincewind", [roll("Dimwell"), THEIRS]),
        ("Igor", "Mr Gryle", [THEIRS]),
        ("Fresh Start Club", "Carcer", ["roll", roll("Dimwell"), THEIRS]),
        ("Wallace Sonky", "Nobby Nobbs", ["player_1"]),
        ("Wallace Sonky", "Hubert", ["make player_1", "to player_2"]),
        ("Wallace Sonky", "Burleigh & Stronginthearm", ["player_2", THEIRS]),
        ("Wallace Sonky", "Errol", ["roll", "roll 7", THEIRS]),
    ],
)
def test_declining_an_interrupt_looks_like_not_holding_one(interrupt, card, actions):
    def holding(held, elsewhere):
        return Position(
            4,
            hands={0: [card, "Groat"], 1: [held], 2: ["Death"], 3: [elsewhere]},
            minions={"Dimwell": [1, 1, 2]},
            trouble=["Dimwell"],
            events_left=["Mysterious Murders"],
        ).play(card, *actions[:-1])

    assert_twins(holding(interrupt, "Hex"), holding("Hex", interrupt), ([actions[-1], "skip"], actions[-1:]))


@pytest.mark.parametrize(
    ("chooser", "forced", "choices"),
    [
        ([NUTS, "Groat"], [NUTS, "Gaspode"], [f"play {NUTS}"]),
        (["Sergeant Angua", "Groat"], ["Sergeant Angua", "Gaspode"], ["play Sergeant Angua", "skip"]),
        ([NUTS, "Doctor Mossy Lawn"], [NUTS, "Igor"], ["skip"]),
    ],
    ids=["the only playable card", "no card for `again`", "Mossy Lawn not played"],
)
def test_a_forced_step_looks_like_a_chosen_one(chooser, forced, choices):
    def holding(hand, twins_hand):
        hands = {0: ["Buggy Swires", *FILLER[1:], "Drumknott"], 1: hand, 2: ["Death", "Ruby"]}
        return Position(4, hands=hands | {3: twins_hand[1:]})

    assert_twins(
        holding(chooser, forced),
        holding(forced, chooser),
        (["play Buggy Swires", *choices], ["play Buggy Swires"]),
    )


def test_while_a_player_is_asked_the_others_are_not_told_who_or_what():
    table = Position(
        hands={0: ["Mr Gryle"], 1: ["Gaspode"]}, minions={"Dimwell": [1, 1]}, trouble=["Dimwell"]
    )
    table.play("Mr Gryle", THEIRS)
    assert table.to_move == 1
    for seat in (0, 2):
        assert (table.view(seat)["pending"], table.view(seat)["legal"]) == (None, [])
        assert "Gaspode" not in str(table.view(seat))
