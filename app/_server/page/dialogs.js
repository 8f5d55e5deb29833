// The two small dialogs: one for something to read, and one that asks before what cannot be undone.

import { byId, fill } from "./dom.js";

export function openReader(title, ...contents) {
  byId("reader-title").textContent = title;
  fill(byId("reader-text"), contents);
  byId("reader").showModal();
}

/** Calls `act` only if the person presses the button called `verb`. */
export function askFirst(question, detail, verb, act) {
  byId("ask-title").textContent = question;
  byId("ask-text").textContent = detail;
  byId("agree").textContent = verb;
  byId("agree").onclick = act;
  byId("ask").showModal();
}

// A click beside a dialog closes it. Its own box is filled by its children.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
}
