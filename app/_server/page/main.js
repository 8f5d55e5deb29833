// The start screen, and the way between it and the table.

import { createGame, gameRoutes, getAgents, getFacts, savedTicket, saveTicket } from "./api.js";
import { byId, capitalised, fill, html } from "./dom.js";
import { drawMap } from "./map.js";
import { attempt, dismiss, notify, patiently } from "./notice.js";
import { openRules } from "./rules.js";
import { Sitting } from "./sitting.js";

const LEVELS = ["easy", "medium", "hard", "expert"];
// A bot's pieces bear its initial.
const BOT_NAMES = ["Barrow", "Cobble", "Dray"];

let facts;
let ticket = savedTicket();
let sitting = null;
let isDealing = false;

function showScreen(name) {
  for (const screen of ["start", "table"]) byId(screen).hidden = screen !== name;
  byId("new-game").hidden = name !== "table";
  byId("unfinished").hidden = !ticket;
  scrollTo(0, 0);
}

function showStart() {
  sitting?.close();
  showScreen("start");
  byId("start-title").focus();
}

/** A server that was started with agents of its own choosing may have none of the levels. */
function offerLevels(agents) {
  const levels = LEVELS.filter((level) => agents.includes(level));
  const offered = levels.length ? levels : agents;
  const usual = offered.includes("medium") ? "medium" : offered[0];
  const radio = (value) => html("input", { type: "radio", name: "level", value, checked: value === usual });
  fill(
    byId("levels"),
    offered.map((level) => html("label", {}, radio(level), capitalised(level))),
  );
  byId("deal").disabled = !offered.length;
  if (!offered.length) notify("This server was started with no agent for the board game.");
}

async function sitDown() {
  const routes = gameRoutes(ticket);
  let state;
  try {
    state = await patiently(routes.state());
  } catch (error) {
    if (!error.isGone) throw error;
    // The saved ticket stays until the next deal: the game may only be in another database.
    ticket = null;
    showStart();
    notify("The server no longer has your game. Deal a new one.");
    return;
  }
  sitting?.close();
  showScreen("table");
  sitting = new Sitting(routes, facts, () => attempt(sitDown));
  sitting.show(state);
}

async function deal() {
  if (isDealing) return;
  const form = new FormData(byId("start-form"));
  const bots = BOT_NAMES.slice(0, form.get("players") - 1).map((name) => ({
    name,
    agent: form.get("level"),
  }));
  isDealing = true;
  dismiss();
  try {
    const given = ticket;
    ticket = await patiently(createGame([{ name: form.get("name").trim() || "Visitor" }, ...bots]));
    saveTicket(ticket);
    // Frees the old game's place on the server. Nothing is lost if that fails.
    if (given)
      gameRoutes(given)
        .leave()
        .catch(() => {});
    await attempt(sitDown);
  } finally {
    isDealing = false;
  }
}

async function boot() {
  let agents;
  [facts, agents] = await Promise.all([getFacts(), getAgents()]);
  offerLevels(agents);
  drawMap(byId("start-map"), { facts });
  byId("open-rules").hidden = false;
  if (ticket) await sitDown();
  else showScreen("start");
}

byId("start-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(deal);
};
byId("resume").onclick = () => attempt(sitDown);
byId("new-game").onclick = byId("play-again").onclick = showStart;
byId("open-rules").onclick = () => {
  const atTable = byId("start").hidden && sitting;
  openRules(facts, atTable ? sitting.numPlayers : byId("start-form").elements.players.value);
};
// Another tab has dealt, so its game is now the one to resume, or to warn of giving up.
addEventListener("storage", () => {
  ticket = savedTicket();
  byId("unfinished").hidden = !ticket;
});
attempt(boot);
