// The decision in hand, put as a question. The keys are the kinds of a view's `prompt`.

import { reasonFor } from "./reasons.js";
import { hasBuilding } from "./symbols.js";

const PLACE = "Place a minion";
const REMOVE = "Pick a minion to remove";
const DISCARD = "Pick a card to discard";
const MOVE_OWN = "Pick one of your minions to move";
const TROUBLE = "Pick an area to put trouble in";
const BUY = "Pick a building to buy";
const PAY_A_PLAYER = "Pick the player whom you will pay ${amount}";
const NOTHING_TO_BURN = "{rival} demands ${amount}. With no building, you lose nothing by refusing.";

// {rival} is the other player in the step, {active} the one whose turn it is, {away} where a minion would go.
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
  rob_one: "Pick a player to take ${amount} from",
  force_payment: "Pick the player who must pay ${amount}",
  pick_payee: "Pick the player whom {rival} must pay ${amount}",
  extort_hand: "Pick a player to demand $5 from",
  extort_building: "Pick a player to demand $5 from",
  demand_cards: "Pick the player who must give you cards",
  sell_card: "Pick the player who must buy a card from you",
  steal_card: "Pick a player to take a card from",
  raid_hand: "Pick a player whose hand you will see",
  swap_hands: "Pick a player to exchange hands with",
  paid_assassination: PAY_A_PLAYER,
  paid_relocate: PAY_A_PLAYER,
  hire_assassin: "Pick a player to hire for ${amount}",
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
  stop_move: "Your minion in {area} is about to be moved {away}. Keep it there?",
  revive: "You lost a minion in {area}. Bring it back?",
  shield: "Pay Small Gods $3 a piece against this event?",
};

// For a step with no question of its own, by what it points at. The card's text stands beneath.
const PICKS = { piece: "Pick a minion", area: "Pick an area", card: "Pick a card" };

/** The log has just told of the move, or of the exchange, whose other end is where the minion would go. */
function destination({ view, log }) {
  const aim = log.findLast(({ kind }) => kind === "target");
  const area = aim?.to === view.prompt.area ? aim.area : aim?.to;
  return area ? `to ${area}` : "away";
}

/** Fills the words in braces from the prompt. */
function worded(scene, template) {
  const { view, owners } = scene;
  const { prompt } = view;
  const names = { rival: owners[prompt.player]?.name, active: owners[view.turn].name };
  const fields = { ...prompt, ...names, away: prompt.kind === "stop_move" && destination(scene) };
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
  if (view.prompt.kind === "pay_or_burn" && !hasBuilding(view)) return worded(scene, NOTHING_TO_BURN);
  const target = Object.keys(PICKS).find((each) => moves.some((move) => move.target === each));
  return worded(scene, QUESTIONS[view.prompt.kind] ?? PICKS[target] ?? "Use the scroll?");
}
