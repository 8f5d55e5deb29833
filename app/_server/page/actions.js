// What a legal action points at. The layout of ids is in docs/ankh-morpork-environment.md.

export const SKIP = 0;
const CARD = 4;
const AREA = 105;
const PIECE = 117;
const PLAYER = 189;
const POWER = 192;
const OWNERS = 6;
export const TROLL = 4;
export const DEMON = 5;

function target(id, view, facts) {
  // Ids count players from the seat that decides.
  const seatAfter = (places) => (view.seat + places) % view.players.length;
  if (id < CARD) return { kind: "plain" };
  if (id < AREA) return { kind: "card", card: facts.cards[id - CARD].name };
  if (id < PIECE) return { kind: "area", area: id - AREA };
  if (id < PLAYER) {
    const places = (id - PIECE) % OWNERS;
    const owner = places >= TROLL ? places : seatAfter(places);
    return { kind: "piece", area: Math.floor((id - PIECE) / OWNERS), owner };
  }
  if (id < POWER) return { kind: "player", seat: seatAfter(id - PLAYER + 1) };
  return { kind: "power", power: id - POWER };
}

/** The view's legal actions, each with its `kind` and its `card`, `area`, `owner`, `seat` or `power`. */
export function legalMoves(view, facts) {
  return view.legal.map((action) => ({ ...action, ...target(action.id, view, facts) }));
}
