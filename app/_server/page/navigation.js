// Each screen has an address, so that Back, Forward and a reload work, and each tab keeps to its own game.

import { cancelRequests } from "./api.js";
import { byId } from "./dom.js";
import { attempt, dismiss } from "./notice.js";

let screens;
let visit = new AbortController();
let visitId; // shared by the entries of the tab's history that are bookmarks in one screen
let bookmarkListener = null;

/** The screens are "start", "join", "table", and "lobby" for one that is not there yet or could not be opened. */
export function showScreen(name) {
  for (const screen of ["start", "join", "table", "lobby"]) byId(screen).hidden = screen !== name;
  byId("new-game").hidden = name === "start";
  byId("open-rules").hidden = name === "lobby" || name === "join";
  scrollTo(0, 0);
}

function showLobby(text, retry = null) {
  byId("lobby-text").textContent = text;
  byId("reopen").hidden = !retry;
  byId("reopen").onclick = retry;
  showScreen("lobby");
}

/** Ends all that the last screen began, so that none of its replies, timers or buttons acts on the next. */
function arrive() {
  visit.abort();
  visit = new AbortController();
  visitId = history.state?.visitId ?? Math.random();
  history.replaceState({ ...history.state, visitId }, "");
  bookmarkListener = null;
  cancelRequests();
  dismiss();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("open-seats").hidden = true;
  document.title = "Morpork: play Ankh-Morpork";
  showLobby("One moment…");
  const [name, ...parts] = location.hash.slice(1).split("/");
  const open = Object.hasOwn(screens, name) ? screens[name] : screens.start;
  attempt(
    () => open(parts.join("/"), visit.signal),
    (message, retry) => showLobby(message, retry && arrive),
  );
}

/** `openers[name](rest, signal)` opens the address `#name/rest`. The signal tells when that screen is left. */
export function navigateWith(openers) {
  screens = openers;
  history.scrollRestoration = "manual"; // each screen and bookmark brings its own subject into sight
  addEventListener("popstate", ({ state }) => {
    if (bookmarkListener && state?.visitId === visitId) bookmarkListener();
    else arrive();
  });
  addEventListener("pageshow", (event) => event.persisted && arrive());
  arrive();
}

/** The `cargo` stays with this entry of the tab's history. */
export function go(address, cargo = null) {
  history.pushState({ from: location.hash.slice(1) || "start", cargo }, "", `#${address}`);
  arrive();
}

export const cargo = () => history.state?.cargo;

/** Where the person is within a screen. It outlasts a reload. */
export const bookmark = () => history.state?.bookmark ?? {};

export function moveBookmark(bookmark) {
  history.replaceState({ ...history.state, bookmark }, "");
}

/** A step within the screen, which Back undoes. */
export function addBookmark(bookmark) {
  history.pushState({ ...history.state, bookmark, depth: (history.state.depth ?? 0) + 1 }, "");
}

/** Until the screen is left, Back and Forward among its bookmarks call the listener. */
export function onBookmark(listener) {
  bookmarkListener = listener;
}

/** Opens the present address afresh, which says why if it no longer leads anywhere. */
export const reopen = () => arrive();

/** Goes on as if the person had come from the start, and leaves the present address out of the history. */
export function redirect(address) {
  history.replaceState(null, "", "#start");
  go(address);
}

/** As the browser's Back, if that leads there. */
export function goBack(address) {
  if (history.state?.from === address) history.go(-1 - (history.state.depth ?? 0));
  else go(address);
}
