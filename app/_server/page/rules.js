// The rules in force, in short: the reference that the Rules button opens.

import { byId, fill, html, phrase } from "./dom.js";
import { building, crown, inline, minion, trouble } from "./icons.js";
import { DEMON, TROLL } from "./owners.js";
import { figureFor, goalsIn, vimesBonus } from "./standings.js";
import { cardSummary, symbolTag } from "./symbols.js";

const YOU = { index: 0, isYou: true };
const PIECES = [
  [minion(YOU), "Your minions bear a star, and a rival's its initial. A number counts them."],
  [
    building(YOU),
    "A building. Its owner may use the area's power once a turn, from their next turn on. Small Gods works at once.",
  ],
  [trouble(), "Trouble. It starts when a minion joins others, and ends when one leaves or is removed."],
  [crown(), "Control: more minions and buildings than each rival, and than the trolls, with no demon there."],
  [minion(TROLL), "A troll. It counts as a minion of nobody's."],
  [minion(DEMON), "A demon. While it stays, its area is worth nothing and its power does not work."],
];
const POINTS =
  "5 a minion, each building's cost, and 1 a dollar. A loan costs $12, or 15 points if you cannot pay. " +
  "A tie goes to the dearest City Area card.";

const bold = (text) => html("b", {}, text);

function emptyDeck(vimes, bonus) {
  if (!vimes) return "points decide.";
  if (bonus !== undefined) return `points decide, and ${vimes.name} adds ${bonus}.`;
  return `${vimes.name} wins. If nobody is Vimes, points decide.`;
}

export function howToPlay(facts, numPlayers) {
  const { rules } = facts;
  const vimes = goalsIn(facts, numPlayers).find(({ measure }) => measure === "deck");
  const personality = bold(rules.open_personalities ? "personality that all can see" : "secret personality");
  const [money, handSize] = [rules.starting_money, rules.hand_size].map((each) =>
    figureFor(numPlayers, each),
  );
  const steps = [
    phrase`You are dealt $${money} and a ${personality}. Begin a turn meeting its goal, and you win.`,
    phrase`Each turn, ${bold("play a card")} and do its symbols from left to right. Then draw up to ${handSize}.`,
    phrase`A minion that joins others starts ${bold("trouble")}. Trouble lets assassins in and keeps builders out.`,
    phrase`A ${bold("building")} gives you its area's power, once a turn.`,
    phrase`If the ${bold("deck runs out")}, ${emptyDeck(vimes, vimesBonus(facts, numPlayers))}`,
  ];
  const items = (lines) => lines.map((line) => html("li", {}, line));
  return [
    html("h3", {}, "How to play"),
    html("ol", {}, items(steps)),
    facts.house_rules.length > 0 && [html("h3", {}, "House rules"), html("ul", {}, items(facts.house_rules))],
  ];
}

function glossary(title, entries) {
  const rows = entries.map(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]);
  return rows.length > 0 && [html("h3", {}, title), html("dl", { class: "glossary" }, rows)];
}

function openRules(facts, numPlayers) {
  const neighbours = (area) => area.neighbours.map((number) => facts.areas[number - 1].name).join(", ");
  const leftOut = facts.rules.leave_out;
  fill(
    byId("rules-text"),
    howToPlay(facts, numPlayers),
    glossary(`Goals with ${numPlayers} players`, [
      ...goalsIn(facts, numPlayers).map(({ name, text }) => [name, text]),
      ["Points", POINTS],
    ]),
    glossary(
      "Symbols",
      Object.entries(facts.symbols).map(([symbol, text]) => [symbolTag(facts, symbol), text]),
    ),
    glossary(
      "Pieces",
      PIECES.map(([piece, text]) => [inline(piece), text]),
    ),
    glossary(
      "Areas",
      facts.areas.map((area) => [
        `${area.number} ${area.name}, $${area.cost}`,
        `${area.power} Next to ${neighbours(area)}.`,
      ]),
    ),
    glossary(
      "Random events, once each",
      facts.events.map(({ name, effect }) => [name, effect]),
    ),
    !facts.events.length && html("p", {}, "This game has no random events: the event symbol does nothing."),
    html(
      "details",
      {},
      html("summary", {}, "The cards"),
      glossary(
        "In the box",
        facts.cards
          .filter(({ name }) => !leftOut.includes(name))
          .map((card) => [card.name, cardSummary(card)]),
      ),
    ),
  );
  byId("rules").showModal();
}

/** Makes the Rules button open these. */
export function offerRules(facts, numPlayers) {
  byId("open-rules").onclick = () => openRules(facts, numPlayers);
}
