// Actions as the page needs them: what each points at, and its words. The kinds are in docs/moves.md.

import { pieceOf, whose } from "./owners.js";

const ON_PIECES = ["lift", "remove", "pick", "swap", "shield"];

function targetOf({ kind, card, area, owner }) {
  if (kind === "power") return "power";
  if (kind === "target") return "player";
  if (card) return "card";
  if (area) return ON_PIECES.includes(kind) && owner !== undefined ? "piece" : "area";
  return "plain";
}

/** Each with its `target`, the sort of thing that stands for it, and on the map its `spot`, an area's name. */
export function movesOf(actions) {
  return actions.map((action) => {
    const target = targetOf(action);
    const spot = action.kind === "move" ? action.to : action.area;
    return { ...action, target, spot: target === "area" || target === "piece" ? spot : undefined };
  });
}

const SKIPS = {
  cash_cards: "Discard no more",
  place_near_university: "Place no more",
  burn: "Spare them",
  stop_scroll: "Let it happen",
  stop_removal: "Let it happen",
  stop_move: "Let it happen",
  revive: "Let it go",
};

/** Whether Small Gods has been paid since the latest event began. */
const hasShielded = (log) =>
  log.findLast(({ kind }) => kind === "shield" || kind === "event")?.kind === "shield";

function skipLabel({ view, log = [] }) {
  const kind = view.prompt?.kind;
  if (kind === "shield") return hasShielded(log) ? "Pay no more" : "Do not pay";
  return SKIPS[kind] ?? "Skip this symbol";
}

const LABELS = {
  end_turn: () => "End turn",
  play: ({ card }) => `Play ${card}`,
  take_back: ({ card }) => `Take back your last card with ${card}`,
  power: ({ area }) => `Use the power of ${area}`,
  scroll: () => "Use the scroll",
  event: () => "Draw a random event",
  take_money: ({ amount, area }) => `Take $${amount}${area ? ` for ${area}` : ""}`,
  place: ({ area }) => `Place a minion in ${area}`,
  lift: ({ piece, area }) => `Lift ${piece} from ${area}`,
  build: ({ area, amount }) => `Build in ${area} for $${amount}`,
  buy: ({ area, other, amount }) => `Buy ${other}'s building in ${area} for $${amount}`,
  remove_building: ({ area, holder }) =>
    `${holder.isYou ? "Give up" : "Remove"} ${whose(holder)} building in ${area}`,
  remove: ({ piece, area }) => `Remove ${piece} from ${area}`,
  pick: ({ piece, area }) => `Pick ${piece} in ${area}`,
  move: ({ piece, area, to }) => `Move ${piece} from ${area} to ${to}`,
  swap: ({ piece, area }) => `Exchange it with ${piece} in ${area}`,
  calm: ({ area }) => `Remove the trouble in ${area}`,
  trouble: ({ area }) => `Put trouble in ${area}`,
  target: ({ other }) => `Pick ${other}`,
  pay: ({ other, amount }) => `Pay ${other ?? "the bank"} $${amount}`,
  refuse: () => "Do not pay",
  discard: ({ card, other, amount }) =>
    `${other ? `Make ${other} discard` : "Discard"} ${card}${amount ? ` for $${amount}` : ""}`,
  draw: () => "Draw up",
  give: ({ card, other }) => `Give ${card} to ${other}`,
  keep: ({ card }) => `Keep ${card}`,
  interrupt: ({ card }) => `Play ${card}`,
  shield: ({ area, owner, piece, amount }) => {
    if (typeof owner === "string") return `Pay $${amount} to keep ${piece} out of ${area}`;
    return `Pay $${amount} to shield ${piece ?? "what you have built"} in ${area}`;
  },
};

/** The action as a sentence for the person who may take it. */
export function labelOf(scene, action) {
  if (action.kind === "skip") return skipLabel(scene);
  const holder = scene.owners[action.owner];
  const words = { holder, piece: holder && pieceOf(holder), other: scene.owners[action.player]?.name };
  return LABELS[action.kind]({ ...action, ...words });
}

const SKIPPED = {
  minion: "placing a minion",
  build: "building",
  assassinate: "the assassination",
  calm: "removing trouble",
  take_money: "taking the money",
  shield: "paying Small Gods",
};

/** The same away from its prompt, as in a plan or a list, where a skip has to say what it skips. */
export function stepLabel(scene, action) {
  if (action.kind !== "skip") return labelOf(scene, action);
  return SKIPS[action.step] ?? `Skip ${SKIPPED[action.step] ?? "the scroll"}`;
}
