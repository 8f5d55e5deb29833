// The start screen: dealing a game, the games that this browser has, and opening a record.

import { createGame, gameRoutes, getAgents, getFacts, getRulesets } from "./api.js";
import { askFirst } from "./dialogs.js";
import { button, byId, capitalised, fill, html, listed } from "./dom.js";
import { drawMap } from "./map.js";
import { botNames, offerName, takeName } from "./names.js";
import { go, showScreen } from "./navigation.js";
import { attempt, dismiss, notify, patiently } from "./notice.js";
import { howToPlay, offerRules } from "./rules.js";
import { forgetTicket, placeOf, savedTickets, saveSettings, saveTicket, settings } from "./storage.js";

const LEVELS = ["easy", "medium", "hard", "expert"];
const MAX_RECORD_BYTES = 1_000_000;

const form = byId("start-form");
const fields = form.elements;
let isDealing = false;

/** A server that was started with agents of its own choosing may have none of the levels. */
function offerLevels(agents) {
  const levels = LEVELS.filter((level) => agents.includes(level));
  const offered = levels.length ? levels : agents;
  const usual = [settings().level, "medium", offered[0]].find((level) => offered.includes(level));
  const radio = (value) => html("input", { type: "radio", name: "level", value, checked: value === usual });
  fill(
    byId("levels"),
    offered.map((level) => html("label", {}, radio(level), capitalised(level))),
  );
  byId("deal").disabled = !offered.length;
  if (!offered.length) notify("This server was started with no agent for the board game.");
}

function offerRulesets(names) {
  const option = (value) =>
    html("option", { value, selected: value === settings().rules }, capitalised(value.replace(/[-_]/g, " ")));
  fill(fields.rules, names.map(option));
}

/** Keeps the choices consistent, and shows the rules that they come to. */
async function showChoices() {
  const players = Number(fields.players.value);
  for (const radio of fields.friends) radio.disabled = radio.value >= players;
  if (fields.friends.value >= players) fields.friends.value = players - 1;
  const rules = fields.rules.value;
  const facts = await getFacts(rules, players);
  if (rules !== fields.rules.value || players !== Number(fields.players.value)) return;
  drawMap(byId("start-map"), { facts });
  fill(byId("how-to-play"), howToPlay(facts, players));
  offerRules(facts, players);
}

async function deal() {
  const name = takeName(fields.name);
  if (isDealing || !name) return;
  const { players, friends, level, rules } = Object.fromEntries(new FormData(form));
  const open = Array.from({ length: friends }, () => ({ open: true }));
  const bots = botNames([name]).map((bot) => ({ name: bot, agent: level }));
  saveSettings({ players, rules, level });
  isDealing = true;
  dismiss();
  try {
    const seats = [{ name }, ...open, ...bots].slice(0, players);
    const { id, tokens, invitation } = await patiently(createGame({ seats, rules, stand_in: level }));
    const ticket = { id, seat: 0, token: tokens[0], invitation };
    saveTicket(ticket);
    go(`game/${placeOf(ticket)}`);
  } finally {
    isDealing = false;
  }
}

/** The only way in which the page ever gives up a game. */
function askToLeave(ticket) {
  const leave = async () => {
    try {
      await gameRoutes(ticket).leave();
    } catch (error) {
      if (!error.isGone) throw error;
    }
    forgetTicket(ticket);
    listGames();
    byId("start-title").focus();
  };
  const detail = ticket.isOver
    ? "You will no longer be able to review it or download its record."
    : "You cannot come back to it. If other people are still playing, a bot takes your seat.";
  askFirst("Leave this game for good?", detail, "Leave the game", () => attempt(leave));
}

function gameRow(ticket) {
  const { names = ["A game"], seat, turn, isOver, seen } = ticket;
  const when = new Date(seen).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const stage = [seat === null && "Watching", isOver ? "Finished" : turn && `Turn ${turn}`, when];
  // Other spectators may share the token, so it is only forgotten.
  const forget = () => {
    forgetTicket(ticket);
    listGames();
  };
  return html(
    "li",
    {},
    html(
      "p",
      {},
      listed(names.map((name) => html("bdi", {}, name))),
      html("small", {}, stage.filter(Boolean).join(" · ")),
    ),
    button(isOver || seat === null ? "Open" : "Resume", () => go(`game/${placeOf(ticket)}`), {
      class: "primary",
    }),
    seat === null ? button("Forget", forget) : button("Leave", () => askToLeave(ticket)),
  );
}

function listGames() {
  const tickets = savedTickets();
  byId("saved").hidden = !tickets.length;
  fill(byId("saved-games"), tickets.map(gameRow));
}

async function openRecord(input) {
  const [file] = input.files;
  if (!file) return;
  let record;
  try {
    record = file.size <= MAX_RECORD_BYTES && JSON.parse(await file.text());
  } catch {
    // Reported below.
  }
  input.value = "";
  if (record?.steps) go("record", record);
  else
    notify(
      `${file.name} is not the record of a game: that is a small JSON file, as “Download the record” saves.`,
    );
}

export async function openStart(_, signal) {
  const [agents, rulesets] = await patiently(Promise.all([getAgents(), getRulesets()]));
  offerName(fields.name);
  offerLevels(agents);
  offerRulesets(Object.keys(rulesets));
  fields.players.value = settings().players ?? fields.players.value;
  await showChoices();
  listGames();
  addEventListener("storage", listGames, { signal });
  showScreen("start");
  byId("start-title").focus({ preventScroll: true });
}

form.onchange = () => attempt(showChoices);
form.onsubmit = (event) => {
  event.preventDefault();
  attempt(deal);
};
byId("open-record").onclick = () => byId("record-file").click();
byId("record-file").onchange = (event) => openRecord(event.target);
