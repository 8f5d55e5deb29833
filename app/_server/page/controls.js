// Turns clicks and keys at the table into chosen actions.

import { byId } from "./dom.js";
import { markAction, showChoices } from "./prompt.js";

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const actionAt = (node) => node.closest("[data-action]")?.dataset.action;

/** A click beside an area's pieces means its only move, or else asks which. */
function pickInArea(scene, area, choose) {
  const moves = scene.moves.filter((move) => move.area === area);
  if (moves.length === 1) choose(moves[0].id);
  if (moves.length > 1) {
    showChoices(scene, area);
    byId("question").focus({ preventScroll: true });
  }
}

function onClick(event, scene, choose) {
  // The second click of a double click would land on whatever the next decision has put there.
  if (event.detail > 1) return;
  const action = actionAt(event.target);
  const area = event.target.closest("[data-area]")?.dataset.area;
  if (action && !event.target.matches(".ground")) choose(Number(action));
  else if (area) pickInArea(scene, Number(area), choose);
  else if (event.target.id === "all-choices") {
    showChoices(scene);
    byId("question").focus({ preventScroll: true });
  }
}

function onKey(event, choose) {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key in ARROWS && target.closest("#question, #choices")) {
    const buttons = [...byId("choices").children];
    const place = buttons.indexOf(target);
    const next = place < 0 ? Math.min(ARROWS[key], 0) : (place + ARROWS[key]) % buttons.length;
    event.preventDefault();
    buttons.at(next)?.focus();
  } else if ((key === "Enter" || key === " ") && target instanceof SVGElement && actionAt(target)) {
    event.preventDefault();
    choose(Number(actionAt(target)));
  }
}

/** Replaces the handlers of any earlier scene. */
export function listen(scene, choose) {
  const table = byId("table");
  table.onclick = (event) => onClick(event, scene, choose);
  table.onkeydown = (event) => onKey(event, choose);
}

// Pointing at a button shows its target on the table, and the other way round.
for (const type of ["pointerover", "focusin"]) {
  byId("table").addEventListener(type, (event) => markAction(actionAt(event.target), "pointed"));
}
