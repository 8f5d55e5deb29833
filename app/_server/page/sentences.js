// An entry of the log in words, from its data: with people's names, and cards that can be opened.

import { cardLink, eventLink } from "./cards.js";
import { counted, html, listed, phrase, sum } from "./dom.js";
import { named } from "./owners.js";
import { reasonFor } from "./reasons.js";

const SYMBOLS = {
  minion: ["place a minion", "placing a minion"],
  build: ["build", "building"],
  assassinate: ["assassinate", "the assassination"],
  calm: ["remove trouble", "removing trouble"],
  scroll: ["use the scroll", "the scroll"],
  event: ["draw an event", "the event"],
};
const wordsFor = (symbol) => SYMBOLS[symbol] ?? [`take ${symbol}`, `the ${symbol}`];

const gaining = (gain) => gain !== 0 && `, and ${gain > 0 ? "takes" : "pays"} $${Math.abs(gain)}`;

function ending({ by, other }) {
  if (by === "goal") return phrase`${other} begins a turn with their goal met.`;
  if (by === "empty_deck") return "The deck has run out.";
  return by === "cut_short" ? "The game has gone on too long, and is cut short." : "The game ends on points.";
}

function target({ who, other, payer, piece, otherPiece, area, to, amount, step }) {
  if (otherPiece) return phrase`${who} sets out to exchange ${otherPiece} in ${to} with ${piece} in ${area}.`;
  if (to) return phrase`${who} sets out to move ${piece} from ${area} to ${to}.`;
  if (piece) return phrase`${who} targets ${piece} in ${area}.`;
  if (area) return phrase`${who} sets out to buy ${other}'s building in ${area}.`;
  if (payer) return phrase`${who} orders ${payer} to pay ${other}.`;
  if (step.startsWith("extort")) return phrase`${who} demands $${amount} from ${other}.`;
  return phrase`${who} targets ${other}.`;
}

function scroll({ who, amount, step }) {
  const deeds = {
    rob_all: `demands $${amount} from each other player`,
    collect_alms: "asks each other player for $1 or a card",
    cull: "makes each other player remove a minion",
    play_two: "is to play two more cards",
  };
  return phrase`${who} ${deeds[step] ?? "uses the scroll"}.`;
}

function takeMoney({ who, other, amount, step }) {
  if (!amount) return phrase`${who} finds no money to take.`;
  return phrase`${who} takes ${step === "loan" && "a loan of "}$${amount}${other && [" from ", other]}.`;
}

function pay({ who, payer = who, other = "the bank", amount }) {
  return amount ? phrase`${payer} pays ${other} $${amount}.` : phrase`${payer} has no money to pay ${other}.`;
}

function discard({ who, other, cards, gain }) {
  if (other) return phrase`${who} makes ${other} discard ${cards}.`;
  return phrase`${who ?? "The fog"} discards ${cards}${gaining(gain)}.`;
}

function draw({ who, cards, amount, step }) {
  const drawn = cards ?? (amount === 1 ? "a card" : counted(amount, "card"));
  return phrase`${who} draws ${drawn}${step === "draw_discard" && " from the discards"}.`;
}

function see({ who, other, cards, amount, personalities }) {
  const seen = personalities?.length > 0 && [": ", listed(personalities)];
  if (!other) return phrase`${who} sees all but one of the unused personalities${seen}.`;
  if (amount) return phrase`${who} sees ${cards ?? "a card"} in ${other}'s hand.`;
  return phrase`${who} sees ${other}'s hand${cards && [": ", cards]}.`;
}

function shield({ who, owner, piece = "the building", area, amount }) {
  const deed = typeof owner === "string" ? phrase`keep ${piece} out of` : phrase`shield ${piece} in`;
  return phrase`${who} pays $${amount} to Small Gods to ${deed} ${area}.`;
}

export const SET_UP = "This game was set up, not dealt by chance, so whoever made it may know its secrets.";

const OF_SEATS = {
  set_up: () => SET_UP,
  joined: ({ who }) => phrase`${who} joins.`,
  seated: ({ who, other }) => phrase`${who} gives an open seat to a bot, ${other}.`,
  left: ({ who }) => phrase`${who} leaves, and a bot takes their seat.`,
  replaced: ({ who, other }) => phrase`${who} lets a bot play for ${other}.`,
  returned: ({ who }) => phrase`${who} has their seat back.`,
  host: ({ who }) => phrase`${who} is now the host.`,
};
export const isOfSeats = ({ kind }) => kind in OF_SEATS;

// Each takes the entry with its seats, pieces and cards put into words, as `sentence` lists them.
const SENTENCES = {
  ...OF_SEATS,
  personality: ({ who, personality, turn }) =>
    personality
      ? phrase`${who} ${turn ? "becomes" : "is"} ${personality}.`
      : phrase`${who} takes another personality.`,
  ruled_out: ({ who, personalities }) =>
    phrase`${who} has not won, so they are not ${personalities.join(" or ")}.`,
  play: ({ who, cards }) => phrase`${who} plays ${cards}.`,
  take_back: ({ who, links: [taken, played] }) => phrase`${who} takes back ${taken} with ${played}.`,
  pass: ({ who }) => phrase`${who} has no card to play, and passes.`,
  skip: ({ who, symbol }) => phrase`${who} skips ${wordsFor(symbol)[1]}.`,
  unusable: ({ who, symbol, ...entry }) =>
    phrase`${who} cannot ${wordsFor(symbol)[0]}: ${reasonFor("they", entry)}.`,
  power: ({ who, area, gain }) => phrase`${who} uses the power of ${area}${gaining(gain)}.`,
  scroll,
  place: ({ who, area }) => phrase`${who} places a minion in ${area}.`,
  lift: ({ who, area }) => phrase`${who} has no minion to spare, and lifts one from ${area}.`,
  target,
  remove: ({ Piece, area }) => phrase`${Piece} in ${area} is removed.`,
  arrive: ({ Piece, area }) => phrase`${Piece} arrives in ${area}.`,
  move: ({ Piece, area, to }) => phrase`${Piece} moves from ${area} to ${to}.`,
  swap: ({ Piece, area, otherPiece, to }) =>
    phrase`${Piece} in ${area} changes places with ${otherPiece} in ${to}.`,
  build: ({ who, area, amount }) => phrase`${who} builds in ${area} for $${amount}.`,
  buy: ({ who, other, area, amount }) => phrase`${who} buys ${other}'s building in ${area} for $${amount}.`,
  remove_building: ({ who, holder, area, seat, owner }) =>
    who && seat !== owner
      ? phrase`${who} removes ${holder}'s building in ${area}.`
      : phrase`${holder} loses the building in ${area}.`,
  retire: ({ area }) => `The power of ${area} is gone for good.`,
  calm: ({ who, area }) => phrase`${who} removes the trouble in ${area}.`,
  trouble: ({ who, area }) => phrase`${who} puts trouble in ${area}.`,
  take_money: takeMoney,
  pay,
  refuse: ({ who, cards }) =>
    phrase`${who} does not pay${cards && [", and keeps ", cards, " as a penalty"]}.`,
  draw,
  discard,
  give: ({ who, other, cards }) => phrase`${who} gives ${other} ${cards ?? "a card"}.`,
  keep: ({ who, other, cards }) => phrase`${who} takes ${cards ?? "a card"} from ${other}.`,
  see,
  swap_hands: ({ who, other, cards }) => phrase`${who} and ${other} exchange hands${cards && [": ", cards]}.`,
  interrupt: ({ who, cards }) => phrase`${who} interrupts with ${cards}.`,
  shield,
  roll: ({ who, amount, area, gain }) =>
    phrase`${who} rolls ${amount}${area && `: ${area}`}${gaining(gain)}.`,
  event: ({ event }) => phrase`${html("b", {}, "Random event:")} ${eventLink(event)}.`,
  ending,
  reveal: ({ who, personality, amount }) =>
    phrase`${who} was ${personality}${amount !== undefined && `, with ${counted(amount, "point")}`}.`,
  win: ({ winners }) => phrase`${listed(winners)} ${winners.length > 1 ? "share the win" : "wins"}.`,
};

/** The trouble that came or went as a side effect. */
function trouble({ kind, turn, changes = [] }) {
  if (kind === "calm" || kind === "trouble" || turn === 0) return null;
  const areas = (sign) =>
    changes.filter((each) => each.kind === "trouble" && each.amount === sign).map(({ area }) => area);
  const [ended, begun] = [areas(-1), areas(1)];
  return [
    ended.length > 0 && phrase` The trouble in ${listed(ended)} ends.`,
    begun.length > 0 && phrase` Trouble breaks out in ${listed(begun)}.`,
  ];
}

export function sentence(entry, owners) {
  const name = (seat) => owners[seat] && named(owners[seat]);
  const piece = (owner, article) =>
    typeof owner === "string" ? `${article} ${owner}` : owners[owner] && [name(owner), "'s minion"];
  const { changes = [], cards = [] } = entry;
  const takings = changes.filter(({ kind, player }) => kind === "money" && player === entry.seat);
  const links = cards.map(cardLink);
  const words = {
    who: name(entry.seat),
    other: name(entry.player),
    payer: name(entry.payer),
    holder: name(entry.owner),
    piece: piece(entry.owner, "a"),
    Piece: piece(entry.owner, "A"),
    otherPiece: piece(entry.other_owner, "a"),
    links,
    cards: links.length ? listed(links) : undefined,
    winners: entry.winners?.map(name),
    gain: sum(takings.map(({ amount }) => amount)),
  };
  return [SENTENCES[entry.kind]({ ...entry, ...words }), trouble(entry)];
}
