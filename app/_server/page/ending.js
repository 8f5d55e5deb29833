// The result of a game, and its record as a file.

import { byId, capitalised, fill, html } from "./dom.js";
import { attempt } from "./notice.js";
import { nameTag, whose } from "./owners.js";
import { isOfSeats, sentence } from "./sentences.js";
import { goalBy, goalOf, progress } from "./standings.js";

const ON_POINTS = ["points", "tie_break", "shared"];

/** A person is not credited with the play of a bot that stood in. */
const isYou = (owner) => owner.isYou && !owner.replaced;
const nameOf = (owner) => (owner.replaced ? `the bot in ${whose(owner)} seat` : owner.name);
const opening = (owner) => (owner.replaced ? capitalised(nameOf(owner)) : owner.name);
const who = (owner) => (isYou(owner) ? "You were" : `${opening(owner)} was`);

function whyPointsDecided(scene) {
  const { reason, personalities } = scene.view.result;
  const vimes = goalBy(scene, "deck")?.name;
  if (reason === "riots") return "Riots ended the game, so points decided.";
  if (vimes && !personalities.includes(vimes))
    return `The deck ran out. Nobody was ${vimes}, so points decided.`;
  return "The deck ran out, so points decided.";
}

export function whyItEnded(scene) {
  const { view, owners } = scene;
  const { by, scores } = view.ending;
  const [winner] = view.result.winners;
  const personality = view.result.personalities[winner];
  if (by === "cut_short") return "The game went on too long, and was cut short.";
  if (by === "empty_deck")
    return `The deck ran out. ${who(owners[winner])} ${personality}, who wins when it does, whatever the points.`;
  if (by === "goal")
    return `${who(owners[winner])} ${personality}, and met that goal: “${goalOf(scene, personality).text}” Points did not count.`;
  const { points, tie_break: dearest } = scores[winner];
  const tie = `The lead was tied at ${points} points, and a tie goes to the dearest City Area card`;
  const level = dearest ? `but those tied too, at $${dearest}` : "but none of the leaders held one";
  const outcomes = { points: "", tie_break: ` ${tie}: $${dearest}.`, shared: ` ${tie}, ${level}.` };
  return whyPointsDecided(scene) + outcomes[by];
}

function breakdown({ minions, buildings, money, debts, bonus }) {
  const parts = [`${minions} for minions`, `${buildings} for buildings`, `${money} in money`];
  if (debts) parts.push(`−${debts} for loans`);
  if (bonus) parts.push(`${bonus} as a bonus`);
  return parts.join(", ");
}

function scoreRow(scene, seat) {
  const { view, owners } = scene;
  const { by, scores } = view.ending;
  const personality = view.result.personalities[seat];
  const sofar = progress(scene, seat, goalOf(scene, personality));
  const tieBreak =
    by !== "points" && `. Dearest card: ${scores[seat].tie_break ? `$${scores[seat].tie_break}` : "none"}`;
  const detail = ON_POINTS.includes(by)
    ? [breakdown(scores[seat]), tieBreak]
    : sofar && `${sofar.label} ${sofar.figure}`;
  const standIn = owners[seat].replaced && html("small", {}, "A bot stood in");
  return html(
    "tr",
    { class: view.result.winners.includes(seat) && "winner" },
    html("th", { scope: "row" }, nameTag(owners[seat]), standIn),
    html("td", {}, personality, detail && html("small", {}, detail)),
    html("td", {}, scores[seat].points),
  );
}

function seatChanges({ log, owners }) {
  const changes = log.filter((entry) => isOfSeats(entry) && !["joined", "seated"].includes(entry.kind));
  const when = ({ turn }) => turn > 0 && `Turn ${turn}: `;
  return changes.map((entry) => html("p", {}, when(entry), sentence(entry, owners)));
}

export function verdict({ view, owners }) {
  const winners = view.result.winners.map((winner) => owners[winner]);
  const names = new Intl.ListFormat("en").format([opening(winners[0]), ...winners.slice(1).map(nameOf)]);
  if (winners.length > 1) return `${names} share the win`;
  return isYou(winners[0]) ? "You win!" : `${names} wins`;
}

export function showEnding(scene) {
  const { view, owners, seat } = scene;
  const rank = (each) => [view.result.winners.includes(each), view.ending.scores[each].points];
  const byRank = (first, second) => rank(second)[0] - rank(first)[0] || rank(second)[1] - rank(first)[1];
  byId("verdict").textContent = verdict(scene);
  byId("reason").textContent = whyItEnded(scene);
  fill(
    byId("scores"),
    [...owners.keys()].sort(byRank).map((each) => scoreRow(scene, each)),
  );
  fill(byId("seat-changes"), seatChanges(scene));
  byId("open-review").hidden = byId("download").hidden = seat === null;
}

export function downloadRecord(routes, id) {
  attempt(async () => {
    const text = JSON.stringify(await routes.record(), null, 1);
    const url = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    html("a", { href: url, download: `morpork-${id}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  });
}
