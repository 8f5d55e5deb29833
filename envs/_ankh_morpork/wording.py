"""What the cards, symbols, powers, events and personalities do, in plain words for a person who plays."""

from morpork.envs._ankh_morpork.cards import Card
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.engine.state import Measure
from morpork.envs._ankh_morpork.ruleset import STANDARD, Ruleset
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES, full_hand
from morpork.envs._core.contract import Setup
from morpork.envs._core.viewing import members

# By the symbol's spelling in cards.csv; "$" stands for every sum.
SYMBOL_TEXT = {
    "minion": "Place a minion where you have one, or next door.",
    "build": "Pay an area's cost to build where you have a minion, and there is no trouble and no building.",
    "assassinate": "Remove a minion that is not yours from an area with trouble.",
    "calm": "Remove any one trouble marker.",
    "$": "Take this much from the bank.",
    "scroll": "Do what the card says.",
    "event": "Draw a random event. This symbol cannot be skipped.",
    "again": "Play another card.",
    "interrupt": "Not played as your turn's card: you are asked whenever it could be used.",
}

# In die order.
POWER_TEXT = (
    "Pay $3 to place a minion in Dolly Sisters or next door.",
    "Draw a card, then discard one.",
    "Take $2.",
    "Pay $3 for each of your pieces that you want to shield from a random event.",
    "Discard a card to take $2.",
    "Take $2.",
    "Put trouble in The Shades or next door, where a minion stands.",
    "Pay $3 to place a minion in Dimwell or next door.",
    "Take $1.",
    "Pay $2 to remove any one trouble marker.",
    "Take $3.",
    "Take $1.",
)

# In the order of `EVENT_NAMES`.
EVENT_TEXT = (
    "Roll for an area: every minion, the building and the trouble there are removed.",
    "Roll for two areas: those on the river flood, and all players move their minions out to next door.",
    "Roll for an area: its building burns. The fire goes on while each roll finds a building next door.",
    "The top five cards of the deck are discarded.",
    "With 8 or more trouble markers on the board, the game ends on points.",
    "Roll for an area: its building is removed.",
    "Roll for two areas: their buildings are removed.",
    "Each player rolls for an area and removes a minion there, their own if there is no other.",
    "Roll for four areas: each gets a demon and trouble. A demon's area is worth nothing to anyone.",
    "Roll for three areas: each gets a troll, which counts against the players for control.",
    "Each player pays $2 for each building, and loses those that they cannot pay for.",
    "Roll for an area: if it has a building, its power is gone for good, and the owner loses a minion there.",
)

_GOAL_TEXT = {
    Measure.OCCUPIED: "Begin your turn with minions in at least {n} areas that have no demon.",
    Measure.CONTROLLED: "Begin your turn with control of at least {n} areas.",
    Measure.TROUBLE: "Begin your turn with at least {n} trouble markers on the board.",
    Measure.WORTH: (
        "Begin your turn with at least ${n} in money and buildings, "
        f"less ${data.LOAN_REPAYMENT} for each loan."
    ),
    Measure.DECK: "Win when the deck runs out.",
}

# By the effect's name in cards.csv; {n} is the number after it.
_EFFECT_TEXT = {
    "draw": "Draw {n} cards.",
    "draw_per_building": "Draw a card for each of your buildings.",
    "draw_discards": "Draw {n} cards at random from the discards.",
    "discard": "Discard a card.",
    "cash_cards": "Discard any number of cards, for ${n} each.",
    "renew_hand": "Discard up to {n} cards, then draw up to {hand}.",
    "play_two": "Play two more cards.",
    "loan": "Take a loan of $10. At the end it costs $12, or 15 points if you cannot pay.",
    "earn_trouble": "Take $1 for each trouble marker.",
    "earn_buildings": "Take $1 for each building on the board.",
    "earn_isle": "Take $1 for each minion in the Isle of Gods.",
    "earn_brawl": "Pick an area with trouble, and take ${n} for each minion in it.",
    "rob_one": "Take ${n} from another player.",
    "rob_all": "Take ${n} from each other player.",
    "force_payment": "Make another player pay ${n} to a third.",
    "collect_alms": "Each other player gives you $1 or a card.",
    "demand_cards": "Another player gives you {n} cards of their choice.",
    "sell_card": "Give another player one of your cards; they pay you ${n}.",
    "steal_card": "See two random cards of another player, and keep one.",
    "raid_hand": "See another player's hand, and pick a card for them to discard.",
    "swap_hands": "Exchange hands with another player.",
    "extort_hand": "Another player pays you $5, or keeps this card for good and draws up to one card fewer.",
    "extort_building": "Another player pays you $5, or you may remove one of their buildings.",
    "gamble_bank": "Roll the die. On 7 to 12, take $4. On a 1, pay $2 or remove one of your minions.",
    "gamble_theft": "Roll the die. On 7 to 12, take $3 from a player. On a 1, remove one of your minions.",
    "gamble_removal": (
        "Roll the die. On 7 to 12, remove a minion from an area with trouble. On a 1, remove one of yours."
    ),
    "rampage": "Roll for {n} areas, and remove a minion in each: your own if there is no other.",
    "expel": "Remove any one minion from Unreal Estate.",
    "cull": "Each other player removes one of their own minions.",
    "paid_assassination": "Pay another player ${n}, then remove a minion, not yours, where there is trouble.",
    "hire_assassin": "Pay another player ${n}; they remove a minion, not yours, from an area with trouble.",
    "push_minion": "Move a minion that is not yours to an area next door.",
    "flee_trouble": "Move one of your minions from an area with trouble to one next door.",
    "relocate": "Move one of your minions to any other area.",
    "paid_relocate": "Pay another player ${n}, then move one of your minions to any other area.",
    "swap_minions": "Exchange any two minions in different areas.",
    "place_quietly": "Place a minion in any area. It adds no trouble.",
    "place_in_trouble": "Place a minion in any area with trouble.",
    "place_at_building": "Place a minion where you have a building.",
    "place_near_university": "Place up to {n} minions in Unreal Estate or next door.",
    "place_near_university 1": "Place a minion in Unreal Estate or next door.",
    "trouble_anywhere": "Put trouble in any area.",
    "trouble_spreads": "Put trouble next door to an area with trouble.",
    "build_half_price": "Build for half the cost. The building keeps its full value.",
    "buy_out_calm": "Buy another player's building, at its cost, in an area without trouble.",
    "buy_out_troubled": "Buy another player's building, at its cost, in an area with trouble.",
    "peek_personalities": "See all but one of the unused personalities.",
    "swap_personality": "Exchange your personality for a random unused one.",
    "stop_player": "Stop another player from moving or removing one of your minions.",
    "stop_removal": "Stop one of your minions from being removed, by a player or by an event.",
    "revive": "When one of your minions is removed, place it in another area.",
    "stop_scroll": "Stop another player's scroll from affecting you.",
    "take_back": "Take the card that you have just played back into your hand. Your turn ends.",
}

# The scrolls that reach another player, as that player reads them.
_AGAINST_YOU = {
    "rob_one": "{who} takes ${n} from you.",
    "rob_all": "{who} takes ${n} from you, and from each other player.",
    "force_payment": "{who} makes one player pay ${n} to another.",
    "collect_alms": "You give {who} $1 or a card, as each other player does.",
    "demand_cards": "You give {who} {n} cards of your choice.",
    "sell_card": "{who} gives you a card, and you pay ${n} for it.",
    "steal_card": "{who} sees two of your cards at random, and keeps one.",
    "raid_hand": "{who} sees your hand, and picks a card for you to discard.",
    "swap_hands": "{who} exchanges hands with you.",
    "extort_hand": "You pay {who} $5, or keep this card for good and draw up to one card fewer.",
    "extort_building": "You pay {who} $5, or {who} may remove one of your buildings.",
    "gamble_theft": "{who} has rolled well, and takes $3 from you.",
    "gamble_removal": "{who} has rolled well, and removes a minion from an area with trouble.",
    "rampage": "{who} rolls for {n} areas, and removes a minion in each.",
    "expel": "{who} removes a minion from Unreal Estate.",
    "cull": "You remove one of your own minions, as each other rival of {who} does.",
    "paid_assassination": "{who} pays a player ${n}, then removes a minion where there is trouble.",
    "hire_assassin": (
        "{who} pays a player ${n} to remove a minion where there is trouble. It may be anyone's but {who}'s."
    ),
    "push_minion": "{who} moves a minion to an area next door.",
    "paid_relocate": "{who} pays you ${n}, then moves one of their own minions.",
    "swap_minions": "{who} exchanges two minions in different areas.",
    "buy_out_calm": "{who} buys one of your buildings, at its cost.",
    "buy_out_troubled": "{who} buys one of your buildings, at its cost.",
}


def card_text(ruleset: Ruleset, card: int, num_players: int) -> str:
    """What the card's scroll or interrupt does; empty if it has neither."""
    described = ruleset.cards[card]
    if not described.effect:
        return ""
    if described.effect_name not in _EFFECT_TEXT:
        raise LookupError(f"the effect {described.effect_name!r} needs its words in {__name__}")
    text = _EFFECT_TEXT.get(described.effect, _EFFECT_TEXT[described.effect_name])
    return _in_the_singular(text.format(n=described.number, hand=full_hand(ruleset.setup(num_players))))


def text_against_you(card: Card) -> str | None:
    """With {who} in place of the name of the one who plays it."""
    text = _AGAINST_YOU.get(card.effect_name)
    return text and _in_the_singular(text.format(n=card.number, who="{who}"))


def _in_the_singular(text: str) -> str:
    return text.replace(" 1 cards", " 1 card").replace(" 1 areas", " 1 area")


def goal_figure(setup: Setup, personality: int) -> tuple[Measure, int]:
    """What the personality's goal counts, and the figure at which it is met."""
    return {
        data.VETINARI: (Measure.OCCUPIED, setup.areas_to_occupy),
        data.DRAGON_KING: (Measure.TROUBLE, setup.trouble_to_win),
        data.CHRYSOPRASE: (Measure.WORTH, setup.worth_to_win),
        data.VIMES: (Measure.DECK, 0),
    }.get(personality, (Measure.CONTROLLED, setup.areas_to_control))


def goal_text(setup: Setup, personality: int) -> str:
    if personality == data.VIMES and not setup.vimes_wins_outright:
        return f"Have the most points when the deck runs out, with {setup.vimes_bonus} added to yours."
    measure, needed = goal_figure(setup, personality)
    return _GOAL_TEXT[measure].format(n=needed)


def house_rules_text(ruleset: Ruleset, num_players: int) -> list[str]:
    """A sentence for each way in which this table's rules differ from the standard ones."""
    setup, standard = ruleset.setup(num_players), STANDARD.setup(num_players)
    lines, left_out = [], ruleset.left_out(num_players)
    if setup.starting_money != standard.starting_money:
        lines.append(f"Each player starts with ${setup.starting_money}.")
    if setup.hand_size != standard.hand_size:
        lines.append(f"A full hand is {full_hand(setup)}.")
    if setup.open_personalities:
        lines.append("Personalities lie face up.")
    for what, absent in (
        ("Personalities", members(standard.personalities & ~setup.personalities, PERSONALITIES)),
        ("Events", members(standard.events & ~setup.events, EVENTS)),
        ("Cards", [CARDS[card] for card in left_out if card not in STANDARD.left_out(num_players)]),
    ):
        if absent:
            lines.append(f"{what} left out: {', '.join(absent)}.")
    for personality in members(setup.personalities, range(len(PERSONALITIES))):
        if (goal := goal_text(setup, personality)) != goal_text(standard, personality):
            lines.append(f"{PERSONALITIES[personality]}: {goal}")
    for area in (setup.cost != standard.cost).nonzero()[0]:
        lines.append(f"{AREAS[area]} costs ${setup.cost[area]}.")
    for card, (described, printed) in enumerate(zip(ruleset.cards, STANDARD.cards, strict=True)):
        if described != printed and card not in left_out:
            symbols = ", ".join(described.symbols.split()) or "no symbols"
            lines.append(f"{CARDS[card]} has {symbols}. {card_text(ruleset, card, num_players)}".rstrip())
    if setup.first_rulings:
        lines.append("Wallace Sonky covers both of Carcer's rolls, and one who is to be paid may play it.")
    return lines


def reminder(ruleset: Ruleset, num_players: int) -> str:
    hand, changes = full_hand(ruleset.setup(num_players)), house_rules_text(ruleset, num_players)
    return "\n".join(
        [
            f"Play a card, and do or skip its symbols from left to right. Then you draw up to {hand}.",
            *(f"  {symbol}: {text}" for symbol, text in SYMBOL_TEXT.items()),
            "A minion that arrives among others brings trouble; one that leaves an area ends its trouble.",
            "You control an area if your minions and building outnumber each rival's, and the trolls.",
            "A building gives you its area's power, once a turn:",
            *(
                f"  {area['number']:>2} {area['name']} (next to {area['neighbours']}): {power}"
                for area, power in zip(data.AREA_FACTS, POWER_TEXT, strict=True)
            ),
            *(["House rules:", *(f"  {line}" for line in changes)] if changes else []),
        ]
    )
