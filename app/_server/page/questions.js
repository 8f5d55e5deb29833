// The decision in hand, put as a question. Steps are named as in envs/_ankh_morpork/engine/kinds.py.

import { SKIP } from "./actions.js";

const PLACE = "Place a minion";
const REMOVE = "Pick a minion to remove";
const DISCARD = "Pick a card to discard";
const MOVE_OWN = "Pick one of your minions to move";
const TROUBLE = "Pick an area to put trouble in";
const BUY = "Pick a building to buy";

// {rival} is the other player in the step, {active} the one whose turn it is.
const QUESTIONS = {
  minion: PLACE,
  place_quietly: `${PLACE} anywhere, without trouble`,
  place_in_trouble: `${PLACE} in an area with trouble`,
  place_at_building: `${PLACE} where you have a building`,
  place_near_university: `${PLACE} in or beside Unreal Estate`,
  place_nearby: `${PLACE} in or beside {area}`,
  place_lifted: "Place the minion that you lifted",
  place_revived: "Place the minion that you brought back",
  build: "Pick an area to build in",
  build_half_price: "Pick an area to build in at half price",
  buy_out_calm: BUY,
  buy_out_troubled: BUY,
  give_up_building: "All six of your buildings are out: give one up",
  burn: "{rival} did not pay: pick a building to remove",
  subside: "You cannot pay for every building: pick one to lose",
  assassinate: "Pick a minion to assassinate",
  expel: REMOVE,
  remove_in_trouble: REMOVE,
  remove_there: `${REMOVE} from {area}`,
  remove_for_hire: "{active} has hired you: pick a minion to remove",
  remove_own: "Pick one of your own minions to lose",
  calm: "Pick the trouble to remove",
  trouble_anywhere: TROUBLE,
  trouble_spreads: TROUBLE,
  stir_trouble: TROUBLE,
  take_money: "Take ${number} from the bank",
  event: "Draw a random event",
  earn_brawl: "Pick an area with trouble, for ${number} a minion",
  discard: DISCARD,
  scours_discard: `${DISCARD} for $2`,
  cash_cards: "Discard any cards for ${number} each",
  renew_hand: "Discard cards, then draw up",
  give_alms: "Give {rival} $1 or a card",
  give_cards: "Pick a card to give to {rival}",
  give_sold_card: "Pick the card to sell to {rival}",
  keep_card: "Pick one of {rival}'s cards to keep",
  discard_theirs: "Pick a card for {rival} to discard",
  pick_payee: "Pick the player whom {rival} must pay",
  pay_or_penalty: "{rival} demands ${number}. Pay, or hold one card fewer for good?",
  pay_or_burn: "{rival} demands ${number}. Pay, or risk a building?",
  pay_or_lose_minion: "You rolled a 1. Pay ${number}, or lose a minion?",
  push_minion: "Pick a minion to move next door",
  flee_trouble: MOVE_OWN,
  relocate: MOVE_OWN,
  flee_flood: `${MOVE_OWN} out of the flood`,
  move_to: "Pick where the minion in {area} goes",
  swap_minions: "Pick the first of two minions to exchange",
  swap_with: "Pick a minion to exchange with the one in {area}",
  stop_scroll: "{active}'s scroll is aimed at you. Stop it?",
  stop_removal: "Your minion in {area} is about to be removed. Save it?",
  stop_move: "Your minion in {area} is about to be moved. Keep it there?",
  revive: "You lost a minion in {area}. Bring it back?",
  shield: "Pay Small Gods $3 a piece against this event?",
};

// For a step with no question of its own, by what it points at. The card's text stands beneath.
const PICKS = { player: "Pick a player", piece: "Pick a minion", area: "Pick an area", card: "Pick a card" };

const SKIPS = {
  play: "End turn",
  cash_cards: "Discard no more",
  place_near_university: "Place no more",
  burn: "Spare them",
  stop_scroll: "Let it happen",
  stop_removal: "Let it happen",
  stop_move: "Let it happen",
  revive: "Let it go",
  shield: "Pay no more",
};

/** A view leaves out a step's fields that are 0. */
export const currentStep = (view) => ({ target: 0, area: 0, number: 0, ...view.pending.steps.at(-1) });

export const skipLabel = (step) => SKIPS[step.kind] ?? "Skip this symbol";

function playQuestion(view, has) {
  const { plays_owed: owed, plays_allowed: allowed } = view.this_turn;
  if (owed && !has("plain")) return "Play a card";
  return allowed && has("card")
    ? "Play another card, or end your turn"
    : "Anything more before you end your turn?";
}

export function question({ view, moves, owners }) {
  const step = currentStep(view);
  const has = (kind) => moves.some((move) => move.kind === kind);
  if (step.kind === "play") return playQuestion(view, has);
  if (moves.some((move) => move.name.startsWith("lift ")))
    return "All twelve of your minions are out: lift one";
  if (step.opens_symbol && moves.every((move) => move.id === SKIP || move.kind === "power")) {
    return "This symbol has no target. Use a power first, or skip it?";
  }
  const fields = {
    rival: owners[step.target].name,
    active: owners[view.turn].name,
    area: view.areas[step.area].name,
    number: step.number,
  };
  const template = QUESTIONS[step.kind] ?? PICKS[Object.keys(PICKS).find(has)] ?? "Use the scroll?";
  return template.replace(/\{(\w+)\}/g, (_, field) => fields[field]);
}
