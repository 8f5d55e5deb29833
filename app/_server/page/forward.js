// Carries a view forward by the entries of the log, for the moments between two states.
// What no entry tells stays as it last was, so nothing is ever shown early.

const ONE_AT_A_TIME = {
  arrive: { kind: "piece", amount: 1 },
  remove: { kind: "piece", amount: -1 },
  remove_building: { kind: "building", amount: -1 },
};

/** Of a step that touches several pieces, the last line has the changes of all. Here each line has its own. */
export function changesOf({ kind, area, owner, changes = [] }) {
  const own = ONE_AT_A_TIME[kind];
  return own ? [{ ...own, area, owner }, ...changes.filter((change) => change.kind !== own.kind)] : changes;
}

function applyChange(view, { kind, area: name, owner, player, amount }) {
  const area = view.areas.find((each) => each.name === name);
  if (kind === "piece" && typeof owner === "string") area[`${owner}s`] += amount;
  else if (kind === "piece") area.minions[owner] += amount;
  else if (kind === "building") area.building = amount > 0 ? owner : null;
  else if (kind === "trouble" || kind === "retired") area[kind] = amount > 0;
  else view.players[player][kind === "hand" ? "hand_size" : kind] += amount;
}

/** The cards that the viewer knows the seat to hold. A spectator's view keeps none. */
function heldBy(view, seat) {
  if (view.seat === null) return [];
  return seat === view.seat ? view.hand : view.players[seat].known_cards;
}

/** Takes the cards from wherever they were known to be, and puts them on the pile. */
function put(view, cards, pile) {
  for (const source of [view.hand, view.discard, ...view.players.map((player) => player.known_cards)]) {
    source.splice(0, Infinity, ...source.filter((card) => !cards.includes(card)));
  }
  pile.push(...cards);
}

/** An onlooker is not told which card went, so no longer knows any of the giver's. */
function handOver(view, cards, giver, taker) {
  if (cards) put(view, cards, heldBy(view, taker));
  else view.players[giver].known_cards = [];
}

function swapHands(view, { seat, player, cards, amount }) {
  const [first, second] = cards
    ? [cards.slice(0, amount), cards.slice(amount)]
    : [[...heldBy(view, player)], [...heldBy(view, seat)]];
  put(view, first, heldBy(view, seat));
  put(view, second, heldBy(view, player));
}

/** No entry says that a card has been played out, so that is done when the next thing begins. */
function clearCardInPlay(view) {
  const { card } = view.this_turn;
  const isKept = view.players.some(({ loans, penalties }) => [...loans, ...penalties].includes(card));
  if (card && !isKept) put(view, [card], view.discard);
  view.this_turn.card = null;
}

const EFFECTS = {
  turn(view, { seat, turn }) {
    clearCardInPlay(view);
    view.turn = seat;
    Object.assign(view.this_turn, { number: turn, spent_powers: [] });
  },
  play(view, { card }) {
    clearCardInPlay(view);
    put(view, [card], []);
    view.this_turn.card = card;
  },
  take_back(view, { seat, cards: [taken, played] }) {
    clearCardInPlay(view);
    put(view, [played], view.discard);
    put(view, [taken], heldBy(view, seat));
  },
  draw(view, { seat, cards = [], amount, step }) {
    put(view, cards, heldBy(view, seat));
    if (step !== "draw_discard") view.deck -= amount;
  },
  discard(view, { cards, step }) {
    put(view, cards, view.discard);
    if (step === "fog") view.deck -= 1;
  },
  take_money(view, { seat, step }) {
    if (step === "loan") view.players[seat].loans.push(view.this_turn.card);
  },
  refuse: (view, { seat, cards = [] }) => put(view, cards, view.players[seat].penalties),
  interrupt: (view, { cards }) => put(view, cards, view.discard),
  give: (view, { seat, player, cards }) => handOver(view, cards, seat, player),
  keep: (view, { seat, player, cards }) => handOver(view, cards, player, seat),
  see: (view, { player, cards }) => cards && put(view, cards, heldBy(view, player)),
  swap_hands: swapHands,
  power: (view, { area }) => view.this_turn.spent_powers.push(area),
  event: (view, { event }) => view.events.push(event),
  ruled_out: (view, { seat, personalities }) => view.players[seat].ruled_out.push(...personalities),
};

/** Changes the view in place. */
export function carryForward(view, entry) {
  for (const change of changesOf(entry)) applyChange(view, change);
  EFFECTS[entry.kind]?.(view, entry);
}
