"""The log tells a seat all that happens on the table, and nothing that it cannot know."""

import random
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from morpork.envs import Record
from morpork.envs._ankh_morpork.engine.state import HAND
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS
from support.ankh_morpork_position import Position, minion
from support.records import decisions, texts

AREA = f"({'|'.join(AREAS)})"
CARD = f"(?:{'|'.join(map(re.escape, sorted(CARDS, key=len, reverse=True)))})"
WHO = r"Player (\d)"
PIECE = rf"(Player \d's minion|[Aa] troll|[Aa] demon) in {AREA}"


class Reader:
    """Keeps track of the table from nothing but the log's words and the rules of the set-up."""

    def __init__(self, players):
        start = ["Dolly Sisters", "The Scours", "The Shades"]
        self.money = [10] * players
        self.cards = [0] * players
        self.pieces = Counter((area, str(seat)) for area in start for seat in range(players))
        self.trouble, self.buildings = set(start), {}

    def move(self, piece, origin, destination):
        owner = re.search(r"\d|troll|demon", piece)[0]
        self.pieces[origin, owner] -= origin is not None
        self.pieces[destination, owner] += destination is not None

    def read(self, text):
        def found(pattern):
            matches = [match.groups() for match in re.finditer(pattern, text)]
            return [[int(part) if part.isdecimal() else part for part in match] for match in matches]

        if text.startswith("Random event"):
            return
        for seat, amount in found(rf"^{WHO} .*?takes (?:a loan of )?\$(\d+)"):
            self.money[seat] += amount
        for seat, amount in found(rf"^{WHO} .*?(?:pays (?:the bank |Player \d )?|builds in .* for )\$(\d+)"):
            self.money[seat] -= amount
        for seat, amount in found(rf"pays {WHO} \$(\d+)"):
            self.money[seat] += amount

        for seat, area in found(rf"{WHO} places a minion in {AREA}"):
            self.move(str(seat), None, area)
        for seat, area in found(rf"{WHO} .* lifts their own minion in {AREA}"):
            self.move(str(seat), area, None)
        for seat, origin, destination in found(rf"{WHO} moves a minion from {AREA} to {AREA}"):
            self.move(str(seat), origin, destination)
        for piece, area in found(rf"{PIECE} is removed"):
            self.move(piece, area, None)
        for piece, area in found(rf"(troll|demon) arrives in {AREA}"):
            self.move(piece, None, area)
        for piece, origin, destination in found(rf"{PIECE} moves to {AREA}"):
            self.move(piece, origin, destination)
        for one, here, other, there in found(rf"{PIECE} and {PIECE} change places"):
            self.move(one, here, there)
            self.move(other, there, here)

        for (areas,) in found(r"(?:The|removes the) trouble in ([^.]*)"):
            self.trouble -= set(re.findall(AREA, areas))
        for (areas,) in found(r"(?:Trouble breaks out|puts trouble) in ([^.]*)"):
            self.trouble |= set(re.findall(AREA, areas))
        for seat, area in found(rf"^{WHO} (?:builds|pays .* for the building) in {AREA}"):
            self.buildings[area] = seat
        for (area,) in found(rf"(?:loses the|Player \d's) building in {AREA}"):
            del self.buildings[area]

        for seat, count in found(rf"{WHO} draws (\d+) cards"):
            self.cards[seat] += count
        for (seat,) in found(rf"{WHO} (?:draws a card|draws {CARD} from|takes back)"):
            self.cards[seat] += 1
        for (seat,) in found(rf"^{WHO} (?:plays|discards|.* with) {CARD}") + found(rf"makes {WHO} discard"):
            self.cards[seat] -= 1
        taken = [pair[::-1] for pair in found(rf"{WHO} takes a card from {WHO}")]
        for giver, taker in found(rf"{WHO} gives {WHO} a card") + taken:
            self.cards[giver] -= 1
            self.cards[taker] += 1
        for one, other in found(rf"{WHO} and {WHO} exchange hands"):
            self.cards[one], self.cards[other] = self.cards[other], self.cards[one]

    def check(self, view):
        assert self.money == [player["money"] for player in view["players"]]
        assert self.cards == [player["hand_size"] for player in view["players"]]
        for area in view["areas"]:
            name, owners = area["name"], [*map(str, range(len(self.money))), "troll", "demon"]
            assert [self.pieces[name, each] for each in owners] == [
                *area["minions"],
                area["trolls"],
                area["demons"],
            ]
            assert (name in self.trouble, self.buildings.get(name)) == (area["trouble"], area["building"])


@pytest.mark.parametrize("seed", range(9))
def test_an_onlooker_can_follow_the_whole_table_from_the_log(seed):
    record = Record(num_players=2 + seed % 3)
    reader, read = Reader(2 + seed % 3), 0
    for game in decisions(record, np.random.default_rng(seed)):
        news = texts(record)[read:]
        read += len(news)
        for text in news:
            reader.read(text)
        reader.check(game.view(0))
    firsts = [entry for earlier, entry in pairwise(record.log(0)) if entry["turn"] != earlier["turn"]]
    assert [entry for entry in record.log(0) if entry["begins_turn"]] == firsts
    turns = range(record.game.view(0)["this_turn"]["number"])
    assert [(each["turn"], each["seat"]) for each in firsts] == [(n + 1, n % (2 + seed % 3)) for n in turns]
    result = record.result
    assert re.findall(r"\d", news[-1]) == list(map(str, result["winners"]))
    for seat, personality in enumerate(result["personalities"]):
        assert any(text.startswith(f"Player {seat} was {personality}") for text in news)


def logs(position, *names):
    """Each seat's log, and an onlooker's, of these moves and of any draw after them."""
    narrator = position.game._rules.narrator(position.game.clone()._states)
    apply = position.apply
    position.apply = lambda option: (apply(option), narrator.follow(option))
    position.do(*names).draw()
    return {seat: narrator.log(seat) for seat in (*position.seats, None)}


def told(position, *names):
    return {seat: " ".join(each["text"] for each in log) for seat, log in logs(position, *names).items()}


DECK = ["Errol", "Dorfl", "Death", "Mr Slant", "Carcer", "Hubert", "Dwarves"]
KILL = ["play Mr Gryle", f"assassinate {minion(1, 'Dimwell')}"]
BRAWL = {"minions": {"Dimwell": [1, 1]}, "trouble": ["Dimwell"]}
ROB = ["play Nobby Nobbs", "take $3 from player_1"]
PUSH = ["play The Duckman", f"move {minion(1, 'Dimwell')}", "to Longwall"]


def facing(rival_card, own=("Mr Gryle", "Nobby Nobbs", "The Duckman")):
    hands = {0: list(own), 1: [rival_card, "Hex", "Modo"], 2: ["Ruby"]}
    return Position(hands=hands, deck=DECK, **BRAWL)


@pytest.mark.parametrize(
    ("interrupt", "moves", "after"),
    [
        ("Gaspode", KILL, ["take $1"]),
        ("Susan", KILL, ["take $1"]),
        ("Igor", KILL, ["take $1"]),
        ("Fresh Start Club", KILL, ["take $1"]),
        ("Wallace Sonky", ROB, ["end the turn"]),
        ("Wallace Sonky", PUSH, []),
        ("Gaspode", PUSH, []),
    ],
)
def test_an_interrupt_that_is_declined_reads_as_one_that_was_not_held(interrupt, moves, after):
    assert facing(interrupt).do(*moves).to_move == 1
    declined, unheld = logs(facing(interrupt), *moves, "skip", *after), logs(facing("Groat"), *moves, *after)
    assert declined == unheld
    played = told(facing(interrupt), *moves, f"with {interrupt}")
    assert all(f"with {interrupt}." in text for text in played.values())


def test_a_forced_play_and_a_forced_end_of_the_turn_read_as_chosen_ones():
    moves = [*ROB, "play Mr Gryle", "skip", "take $1"]
    forced = logs(facing("Groat", ["Nobby Nobbs", "Mr Gryle", "Gaspode"]), *moves)
    offered = logs(facing("Groat", ["Nobby Nobbs", "Mr Gryle", "Doctor Mossy Lawn"]), *moves, "end the turn")
    assert forced == offered
    start = ["play The Peeled Nuts"]
    forced = logs(Position(hands={0: ["The Peeled Nuts", "Hex"], 1: ["Groat", "Susan"]}, deck=DECK), *start)
    chosen = logs(
        Position(hands={0: ["The Peeled Nuts", "Hex"], 1: ["Groat", "Modo"]}, deck=DECK), *start, "play Groat"
    )
    assert forced == chosen
    line = {"turn": 2, "seat": 1, "text": "Player 1 plays Groat.", "begins_turn": False, "kind": "play"}
    assert forced[0][-1].items() >= line.items()


def test_a_turn_begun_at_a_goal_without_winning_is_a_clue():
    position = Position(hands={0: ["The Peeled Nuts", "Hex"], 1: ["Groat", "Modo"]}, money=[10, 50, 10])
    assert told(position, "play The Peeled Nuts")[None].endswith(
        "Player 1 begins a turn. Player 1 has not won, so they are not Chrysoprase."
    )


def test_a_player_with_only_interrupts_is_seen_to_pass():
    position = Position(hands={0: ["The Peeled Nuts", "Hex"], 1: ["Gaspode"], 2: ["Groat", "Modo"]})
    assert "Player 1 has no card to play, and passes." in told(position, "play The Peeled Nuts")[None]


@pytest.mark.parametrize(
    ("moves", "secret", "knowers"),
    [
        (["play Librarian", "draw 4 cards", "draws Errol"], "Errol", {0}),
        (["play The Beggars' Guild", "from player_1", "give Hex", "give Modo"], "Hex", {0, 1}),
        (["play Stanley", "from player_1", "shows Hex", "shows Modo", "keep Hex"], "Hex", {0, 1}),
        (["play Stanley", "from player_1", "shows Hex", "shows Modo", "keep Hex"], "Modo", {0}),
        (["play Cable Street Particulars", "of player_1", "discard Hex"], "Modo", {0}),
        (["play Cable Street Particulars", "of player_1", "discard Hex"], "Hex", {0, 1, 2, None}),
        (["play The Chair of Indefinite Studies", "with player_1"], "Modo", {0, 1}),
        (["play Mrs Cake", "see all but one", "all but Chrysoprase"], "Dragon King of Arms", {0}),
        (["play Mrs Cake", "see all but one", "all but Chrysoprase"], "Chrysoprase", set()),
        (["play Zorgo the Retro-phrenologist", "exchange", "becomes Chrysoprase"], "Chrysoprase", {0}),
        ([*ROB], "Lord Rust", {1}),
    ],
)
def test_a_secret_is_told_to_those_who_see_it_and_to_nobody_else(moves, secret, knowers):
    position = facing("Groat", [moves[0].removeprefix("play "), "Mr Gryle"])
    assert {seat for seat, text in told(position, *moves).items() if secret in text} == knowers


IDLE = ["Groat", "The Peeled Nuts", "Mr Gryle"]
INTERRUPTS = ["Gaspode", "Wallace Sonky", "Fresh Start Club"]


def play_holding(kept, personalities, seed):
    """Players 1 and 2 are dealt `kept`, and never use them. All else follows from the seed."""
    record = Record(num_players=3, personalities=personalities)
    game, rng = record.game, random.Random(seed)
    spared = [CARDS.number(card) for card in IDLE + INTERRUPTS]
    dealt = {5: kept[0], 6: kept[1], 10: kept[2]}
    holders = {CARDS.number(card): HAND + place // 5 for place, card in dealt.items()}
    for place in range(15):
        options = [card for card, _ in game.chance_outcomes() if card not in spared]
        record.apply(CARDS.number(dealt[place]) if place in dealt else rng.choice(options))
    while not game.is_terminal and all(game._states["where"][0, card] == at for card, at in holders.items()):
        options = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
        options = [
            each for each in options if not any(card in game.action_name(each) for card in IDLE + INTERRUPTS)
        ]
        if not options:
            break
        record.apply(rng.choice(options) if len(options) > 1 else options[0])
    return record


def test_whole_games_that_differ_only_in_secrets_have_the_same_log():
    compared = extra_decisions = 0
    for seed in range(8):
        one = play_holding(IDLE, ["Lord Rust", "Lord Selachii", "Commander Vimes"], seed)
        other = play_holding(INTERRUPTS, ["Lord Rust", "Chrysoprase", "Lord Vetinari"], seed)
        # They part once a kept card must be shown or drawn. What Mrs Cake or Zorgo shows differs by right.
        turns = min(one.log()[-1]["turn"], other.log()[-1]["turn"])
        turns = next((each["turn"] for each in one.log() if "personalit" in each["text"]), turns)
        for seat in (0, None):
            first, second = (
                [each for each in game.log(seat) if each["turn"] < turns] for game in (one, other)
            )
            assert first == second
        compared += len(first)
        extra_decisions += len(other.to_json()["steps"]) - len(one.to_json()["steps"])
        assert one.log(1)[:5] != other.log(1)[:5]
    assert compared > 400
    assert extra_decisions > 10
