// What a legal action points at. The layout of ids is in docs/ankh-morpork-environment.md.

export const SKIP = 0;
const CARD = 4;
const OWNERS = 6;
const RIVALS = 3;
export const TROLL = 4;
export const DEMON = 5;

function target(id, view, facts) {
  const area = CARD + facts.cards.length;
  const piece = area + facts.areas.length;
  const player = piece + facts.areas.length * OWNERS;
  const power = player + RIVALS;
  // Ids count players from the seat that decides.
  const seatAfter = (places) => (view.seat + places) % view.players.length;
  if (id < CARD) return { kind: "plain" };
  if (id < area) return { kind: "card", card: facts.cards[id - CARD].name };
  if (id < piece) return { kind: "area", area: id - area };
  if (id < player) {
    const places = (id - piece) % OWNERS;
    const owner = places >= TROLL ? places : seatAfter(places);
    return { kind: "piece", area: Math.floor((id - piece) / OWNERS), owner };
  }
  if (id < power) return { kind: "player", seat: seatAfter(id - player + 1) };
  return { kind: "power", power: id - power };
}

/** The view's legal actions, each with its `kind` and its `card`, `area`, `owner`, `seat` or `power`. */
export function legalMoves(view, facts) {
  return view.legal.map((action) => ({ ...action, ...target(action.id, view, facts) }));
}
