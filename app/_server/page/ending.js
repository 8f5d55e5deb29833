// The result of a game, and its record as a file.

import { byId, html } from "./dom.js";

const VIMES = "Commander Vimes";

function reason({ view, owners }) {
  const { winners, reason: ending, personalities } = view.result;
  const [winner] = winners;
  const who = owners[winner].isYou ? "You" : owners[winner].name;
  if (ending === "personality") return `${who} began a turn meeting the goal of ${personalities[winner]}.`;
  if (ending === "deck" && personalities.includes(VIMES)) return `The deck ran out, as ${VIMES} wanted.`;
  if (ending === "deck") return `The deck ran out. Nobody was ${VIMES}, so points decided.`;
  if (ending === "riots") return "Riots ended the game, so points decided.";
  return "The game was cut short.";
}

export function showEnding(scene) {
  const winners = scene.view.result.winners.map((seat) => scene.owners[seat]);
  const names = new Intl.ListFormat("en").format(winners.map((owner) => owner.name));
  const sole = winners[0].isYou ? "You win!" : `${names} wins`;
  byId("verdict").textContent = winners.length > 1 ? `${names} share the win` : sole;
  byId("reason").textContent = reason(scene);
}

export function downloadRecord(record, id) {
  const url = URL.createObjectURL(new Blob([JSON.stringify(record, null, 1)], { type: "application/json" }));
  html("a", { href: url, download: `morpork-${id}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
