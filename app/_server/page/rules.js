// The reference that the Rules button opens.

import { DEMON, TROLL } from "./actions.js";
import { symbolTag } from "./cards.js";
import { byId, fill, html } from "./dom.js";
import { building, crown, inline, minion, trouble } from "./icons.js";

const YOU = { index: 0, isYou: true };
const PIECES = [
  [minion(YOU), "Your minions bear a star, and a rival's its initial. A number counts them."],
  [building(YOU), "A building. Its owner may use the area's power once a turn, from their next turn on."],
  [trouble(), "Trouble. It starts when a minion joins others, and ends when one leaves or is removed."],
  [crown(), "Control: more minions and buildings than each rival, and than the trolls, with no demon there."],
  [minion({ index: TROLL }), "A troll. It counts as a minion of nobody's."],
  [
    minion({ index: DEMON }),
    "A demon. While it stays, its area is worth nothing and its power does not work.",
  ],
];
const POINTS =
  "5 a minion, each building's cost, and 1 a dollar. A loan costs $12, or 15 points if you cannot pay.";

function glossary(title, entries) {
  const rows = entries.map(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]);
  return [html("h3", {}, title), html("dl", { class: "glossary" }, rows)];
}

export function openRules(facts, numPlayers) {
  const dealt = facts.personalities.filter(({ goals }) => goals[numPlayers]);
  const neighbours = (area) => area.neighbours.map((number) => facts.areas[number - 1].name).join(", ");
  fill(
    byId("rules-text"),
    [...byId("how-to-play").cloneNode(true).children],
    glossary(`Goals with ${numPlayers} players`, [
      ...dealt.map(({ name, goals }) => [name, goals[numPlayers].text]),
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
  );
  byId("rules").showModal();
}
