// The decision in hand, put as a question. The keys are the kinds of a view's `prompt`.

import { reasonFor } from "./reasons.js";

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
  take_money: "Take ${amount} from the bank",
  event: "Draw a random event",
  earn_brawl: "Pick an area with trouble, for ${amount} a minion",
  discard: DISCARD,
  scours_discard: `${DISCARD} for $2`,
  cash_cards: "Discard any cards for ${amount} each",
  renew_hand: "Discard cards, then draw up",
  give_alms: "Give {rival} $1 or a card",
  give_cards: "Pick a card to give to {rival}",
  give_sold_card: "Pick the card to sell to {rival}",
  keep_card: "Pick one of {rival}'s cards to keep",
  discard_theirs: "Pick a card for {rival} to discard",
  pick_payee: "Pick the player whom {rival} must pay",
  pay_or_penalty: "{rival} demands ${amount}. Pay, or hold one card fewer for good?",
  pay_or_burn: "{rival} demands ${amount}. Pay, or risk a building?",
  pay_or_lose_minion: "You rolled a 1. Pay ${amount}, or lose a minion?",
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

/** Fills the words in braces from the prompt. */
function worded({ view, owners }, template) {
  const { prompt } = view;
  const fields = { ...prompt, rival: owners[prompt.player]?.name, active: owners[view.turn].name };
  return template.replace(/\{(\w+)\}/g, (_, field) => fields[field]);
}

function playQuestion(has) {
  if (!has("end_turn")) return "Play a card";
  return has("play") ? "Play another card, or end your turn" : "Anything more before you end your turn?";
}

export function question(scene) {
  const { view, moves } = scene;
  const has = (kind) => moves.some((move) => move.kind === kind);
  if (view.prompt.kind === "play") return playQuestion(has);
  if (has("lift")) return "All twelve of your minions are out: lift one";
  if (view.prompt.reason)
    return `This symbol cannot be used: ${reasonFor("you", view.prompt)}. Use a power first?`;
  const target = Object.keys(PICKS).find((each) => moves.some((move) => move.target === each));
  return worded(scene, QUESTIONS[view.prompt.kind] ?? PICKS[target] ?? "Use the scroll?");
}
