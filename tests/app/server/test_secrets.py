"""Games that differ only in what seat 0 cannot know look the same to it."""

import pytest

from morpork._server.roster import Bot
from morpork.envs._ankh_morpork.vocabulary import CARDS, PERSONALITIES
from support.service import PERSON, host, refusal, service

OWN = ["The Agony Aunts", "Mr Boggis", "The Beggars' Guild", "Modo", "Librarian"]
# Each rival's hand has one card that both worlds share, and that comes first among the actions.
SHARED = ["Captain Carrot", "Dr Cruces"]
PLAIN = ["Mr Gryle", "Nobby Nobbs", "Queen Molly", "Rosie Palm"]
OTHERS = ["Shonky Shop", "The Royal Mint", "The Opera House", "Sergeant Angua"]
ARMED = ["Gaspode", "Wallace Sonky", "Fresh Start Club", "Mrs Cake"]


class Dealer:
    """Stands in for a generator, and deals what it is told to: personalities, and then green cards."""

    def __init__(self, personalities, cards):
        self._places = []
        for names, pack in ((personalities, list(PERSONALITIES)), (cards, list(CARDS))):
            for name in names:
                self._places.append(pack.index(name))
                pack.remove(name)

    def choice(self, count, p):
        return self._places.pop(0)

    def integers(self, end):
        return len(str(self._places))  # the bots' seeds differ too


def world(personalities, first, second, drawn):
    cards = [*OWN, SHARED[0], *first, SHARED[1], *second, "Rincewind", *drawn]
    dealer = Dealer(["Lord Rust", *personalities], cards)
    return lambda: dealer


def all_that_can_be_asked(player):
    decision = player.state()["decision"]
    replies = [player.send("GET", path) for path in ("", "/hint", "/beliefs", "/review", "/record")]
    replies.append(player.spectator().send("GET"))
    replies += [player.send("POST", "/replacements", json={"seat": seat}) for seat in (1, 2)]
    replies += [player.submit(203, decision), player.submit(0, decision + 1), player.submit(0, decision - 1)]
    assert {each.status_code for each in replies} <= {200, 409, 422}
    return [(each.status_code, each.headers, each.text.replace(player.id, "")) for each in replies]


@pytest.fixture(autouse=True)
def _quick_hints(monkeypatch):
    """A search would take most of these tests' time. test_hosted.py checks that it goes by the view alone."""
    monkeypatch.setattr(
        "morpork._server.hosted.adviser", lambda game: Bot(game, "adviser", "support.service:Opinionated")
    )


def decline_all(rivals):
    """As the bot does. Returns how often any had to decide."""
    count = 0
    while deciding := [(each, state) for each in rivals if (state := each.state())["view"]["legal"]]:
        ((rival, state),) = deciding
        rival.submit(state["view"]["legal"][0]["id"], state["decision"]).raise_for_status()
        count += 1
    return count


@pytest.mark.parametrize("rival", [PERSON, "meek"])
def test_a_round_with_other_hands_personalities_draws_and_declined_interrupts(tmp_path, rival, caplog):
    transcripts, secrets, asked = [], [], []
    for chance in (
        world(["Commander Vimes", "Chrysoprase"], PLAIN, OTHERS, ["Groat", "The Dysk"]),
        world(["Lord Vetinari", "Commander Vimes"], ARMED, PLAIN, ["Harry King", "Drumknott"]),
    ):
        with service(tmp_path, "meek=support.service:Bot", new_generator=chance) as client:
            ann, *people = host(client, PERSON, rival, rival)
            transcripts.append(all_that_can_be_asked(ann))
            asked.append(0)
            for move in ("play The Agony Aunts", ".* player_1's minion in The Shades", "take \\$2", "skip"):
                reply = ann.do(move) | {"id": None}
                if not people:  # a person's reply leaves the game waiting, which may tell
                    transcripts[-1].append(reply)
                asked[-1] += decline_all(people)
                transcripts[-1] += all_that_can_be_asked(ann)
            assert ann.state()["view"]["this_turn"]["number"] == 4
            secrets.append([each.state()["view"]["hand"] for each in people])
    assert transcripts[0] == transcripts[1]
    assert not [record for record in caplog.records if record.name == "morpork"]
    if rival == PERSON:
        assert asked[1] == asked[0] + 2  # Gaspode, and then Fresh Start Club
        assert secrets[0] != secrets[1]


def while_waiting(folder, hands, *moves):
    """Who is being waited for after seat 0's moves, and all that seat 0 can learn meanwhile."""
    with service(folder, new_generator=world(["Commander Vimes", "Chrysoprase"], *hands, [])) as client:
        players = host(client, PERSON, PERSON, PERSON)
        players[0].do(*moves)
        (waited_for,) = (view for each in players if (view := each.state()["view"])["legal"])
        return (waited_for["seat"], waited_for["legal"][0]["name"]), all_that_can_be_asked(players[0])


def test_a_wait_for_an_interrupt_looks_like_any_other(tmp_path):
    moves = ("play The Beggars' Guild", "demand 2 cards from player_1")
    reply, during_reply = while_waiting(tmp_path, (ARMED, PLAIN), *moves)
    gift, during_gift = while_waiting(tmp_path, (OTHERS, PLAIN), *moves)
    assert (reply, gift) == ((1, "skip"), (1, "give Captain Carrot to player_0"))
    assert during_reply == during_gift


def test_no_refusal_says_who_is_being_waited_for(tmp_path):
    moves = ("play Mr Boggis", "take .* from each other player")
    first, during_first = while_waiting(tmp_path, (ARMED, PLAIN), *moves)
    second, during_second = while_waiting(tmp_path, (PLAIN, ARMED), *moves)
    assert (first, second) == ((1, "skip"), (2, "skip"))
    refusals = [[each for each in during if each[0] != 200] for during in (during_first, during_second)]
    assert len(refusals[0]) == 8
    assert refusals[0] == refusals[1]


def test_a_spectator_sees_the_same_whatever_anybody_holds(tmp_path):
    seen = []
    for personality, cards in (("Lord Rust", [*PLAIN, *OTHERS]), ("Lord Selachii", [*ARMED, *PLAIN])):
        dealer = Dealer([personality, "Lord Vetinari"], [*SHARED, *cards])
        with service(tmp_path, new_generator=lambda dealer=dealer: dealer) as client:
            watcher = host(client, PERSON, PERSON)[0].spectator()
            seen.append(watcher.state() | {"id": None})
            for method, path in [("POST", "/spectators"), ("POST", "/actions"), ("POST", "/replacements")] + [
                ("GET", f"/{name}") for name in ("hint", "beliefs", "review", "record")
            ]:
                assert "public facts only" in refusal(watcher.send(method, path), 403)
    assert seen[0] == seen[1]
    assert (seen[0]["seat"], seen[0]["view"]["hand"], seen[0]["view"]["deck"]) == (None, [], 89)
