// A panel for each player, the person's own goal, and the guesses at their rivals'.

import { cardLink, link, powerStop } from "./cards.js";
import { bar, byId, capitalised, counted, fill, html, percent, sum } from "./dom.js";
import { icon } from "./icons.js";
import { labelOf } from "./moves.js";
import { nameTag, possessive } from "./owners.js";
import { goalBy, goalOf, kindOf, likeliest, progress, standing, vimesBonus } from "./standings.js";

const MINIONS_EACH = 12;
const PERSONAL_MEASURES = ["occupied", "controlled", "worth"];
const GUESSES_SHOWN = 2;

function meter(label, figure, fraction, attributes = {}) {
  return html(
    "div",
    { class: "meter", ...attributes },
    html("dt", {}, label),
    html("dd", {}, figure, bar(fraction)),
  );
}

function goalMeter(scene, seat, goal) {
  const { name, text, needed } = goal;
  const { label, value, isMet, figure } = progress(scene, seat, goal);
  const title = `${kindOf(name)}: ${text}`;
  const attributes = { class: ["meter", isMet && "met"], title };
  return meter(label, isMet ? `${figure} ✓` : figure, value / needed, attributes);
}

function note(label, items) {
  const separated = items.map((item, place) => [place > 0 && ", ", item]);
  return items.length > 0 && html("p", { class: "note" }, html("b", {}, `${label} `), separated);
}

function notes({ view }, seat) {
  const {
    loans,
    penalties,
    ruled_out: ruledOut,
    seen_unused: unused = [],
    known_cards: known = [],
  } = view.players[seat];
  const cityCard = (area) => {
    const stop = area.retired || area.demons ? ` (${powerStop(view, area)})` : "";
    return area.building === seat ? link("power", area.name, area.name + stop) : [];
  };
  return [
    note("Built", view.areas.flatMap(cityCard)),
    note("Loans", loans.map(cardLink)),
    note("Penalties", penalties.map(cardLink)),
    note("Holds", known.map(cardLink)),
    note("Is not", [...new Set([...ruledOut, ...unused])]),
  ];
}

/** Before the end, a bonus stands apart, since it counts only if the deck runs out. */
function points(scene, seat, personality) {
  const { view, facts } = scene;
  const tag = (figure, title) => html("span", { class: "points", title }, `${figure} pts`);
  if (view.ending) return tag(view.ending.scores[seat].points, "Points at the end");
  const [now, title] = [standing(scene, seat).points, "Points, if the game were scored now"];
  const isVimes = personality && goalOf(scene, personality).measure === "deck";
  const bonus = isVimes && vimesBonus(facts, view.players.length);
  return bonus ? tag(`${now}+${bonus}`, `${title}, and if the deck ran out`) : tag(now, title);
}

function panel(scene, seat) {
  const { view, owners, moves, personalities } = scene;
  const owner = owners[seat];
  const { money, hand_size: cards } = view.players[seat];
  const move = moves.find((each) => each.target === "player" && each.player === seat);
  const personality = personalities?.[seat] ?? view.players[seat].personality;
  const goals = PERSONAL_MEASURES.flatMap((measure) => goalBy(scene, measure) ?? []);
  const isActive = !view.result && view.turn === seat;
  const status = view.result?.winners.includes(seat) ? "Winner" : isActive && "To play";
  const spare = MINIONS_EACH - sum(view.areas.map((area) => area.minions[seat]));
  const stock = (name, text, title) =>
    html("span", { title, role: "img", "aria-label": title }, icon(name), text);
  return html(
    "article",
    { class: ["player", "panel", `owner-${seat}`, move && "open"], "data-seat": seat },
    html("h2", {}, nameTag(owner)),
    status && html("small", { class: "status" }, status),
    owner.replaced && html("p", { class: "quiet" }, `${capitalised(owner.agent)} bot, standing in`),
    personality && html("p", { class: "revealed" }, personality),
    html(
      "p",
      { class: "stock" },
      html("b", { class: "money" }, `$${money}`),
      stock("cards", cards, `${counted(cards, "card")} in hand`),
      stock("minion", spare, `${counted(spare, "minion")} left to place`),
      points(scene, seat, personality ?? (seat === scene.seat && view.personality)),
    ),
    html(
      "dl",
      {},
      goals.map((goal) => goalMeter(scene, seat, goal)),
    ),
    notes(scene, seat),
    move && html("button", { class: "lit", "data-action": move.id }, labelOf(scene, move)),
  );
}

export function showPlayers(scene) {
  fill(
    byId("players"),
    scene.view.players.map((_, seat) => panel(scene, seat)),
  );
}

export function showGoal(scene) {
  const { view, facts, seat, owners, personalities } = scene;
  byId("goal").hidden = seat === null;
  if (seat === null) return;
  const personality = personalities?.[seat] ?? view.personality;
  const goal = goalOf(scene, personality);
  const sofar = progress(scene, seat, goal);
  const title = `${possessive(owners[seat])} ${facts.rules.open_personalities ? "personality" : "secret"}`;
  fill(
    byId("goal"),
    html("p", { class: "eyebrow" }, title),
    html("h2", {}, personality),
    html("p", {}, goal.text),
    html(
      "dl",
      {},
      sofar
        ? goalMeter(scene, seat, goal)
        : meter("Deck", `${view.deck} left`, 1 - view.deck / facts.cards.length),
    ),
    sofar?.isMet && !personalities && html("p", { class: "met" }, "Hold it until your next turn begins."),
  );
}

/** With null for `beliefs`, puts the guesses away. */
export function showGuesses({ owners, seat }, beliefs) {
  const guess = (belief, rival) => {
    const meters = likeliest(belief)
      .slice(0, GUESSES_SHOWN)
      .map(([kind, chance]) => meter(kind, percent(chance), chance));
    return html("div", { class: `guess owner-${rival}` }, nameTag(owners[rival]), html("dl", {}, meters));
  };
  byId("guesses").hidden = !beliefs;
  fill(
    byId("guesses"),
    html("h2", { class: "eyebrow" }, "Your rivals may be"),
    beliefs?.map((belief, rival) => rival !== seat && guess(belief, rival)),
  );
}
