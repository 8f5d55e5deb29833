// Turns clicks and keys at the table into something to read, or into a chosen action.

import { detailsOf, SUBJECTS } from "./details.js";
import { openReader } from "./dialogs.js";
import { byId } from "./dom.js";
import { describeArea, isTouchTable } from "./map.js";
import { clearSelection, markAction, showSelection } from "./prompt.js";

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const actionAt = (node) => node.closest("[data-action]")?.dataset.action;

function inspect(scene, node) {
  const area = node.closest("[data-area]")?.dataset.area;
  if (area) byId("inspector").textContent = `${area}. ${describeArea(scene, area)}`;
}

/** Anywhere in an area but on a lit piece stands for all the moves there. */
function movesAt(scene, node) {
  const area = node.closest("[data-area]")?.dataset.area;
  const isWholeArea = area && !node.closest(".pieces .lit");
  return scene.moves.filter((move) =>
    isWholeArea ? move.spot === area : String(move.id) === actionAt(node),
  );
}

function subjectOf({ target, card, area, spot }) {
  return { card: { card }, power: { power: area }, area: { area: spot }, piece: { area: spot } }[target];
}

function press(scene, node, choose, isTap) {
  const moves = choose ? movesAt(scene, node) : [];
  const [move] = moves;
  const subject = node.closest(SUBJECTS);
  if (!move) {
    if (subject?.dataset.area) {
      clearSelection();
      inspect(scene, node);
      byId("inspector").scrollIntoView({ block: "nearest" });
    } else if (subject) {
      const { title, text } = detailsOf(scene, subject);
      openReader(title, text);
    }
    return;
  }
  // A finger cannot hover to read, nor aim well, so what it picks is shown first and then confirmed.
  const isSure = move.target === "plain" || node.closest("#selection") || !(isTap || isTouchTable.matches);
  if (isSure && moves.length === 1) choose(move.id);
  else showSelection(scene, moves, subjectOf(move) && detailsOf(scene, { dataset: subjectOf(move) }));
}

function onKey(event, scene, choose) {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key in ARROWS && target.closest("#prompt")) {
    const group = byId("selection").hidden ? "#choices" : "#selection";
    const buttons = [...document.querySelectorAll(`${group} .choice`)];
    const place = buttons.indexOf(target);
    const next = place < 0 ? Math.min(ARROWS[key], 0) : (place + ARROWS[key]) % buttons.length;
    event.preventDefault();
    buttons.at(next)?.focus();
  } else if ((key === "Enter" || key === " ") && target.matches("[role=button]")) {
    event.preventDefault();
    press(scene, target, choose, false);
  } else if (key === "Escape") {
    clearSelection();
  }
}

/** Replaces the handlers of any earlier scene. Without `choose`, things can only be read. */
export function listen(scene, choose = null) {
  const table = byId("table");
  table.onclick = (event) => press(scene, event.target, choose, event.pointerType === "touch");
  table.onkeydown = (event) => onKey(event, scene, choose);
  table.onpointerover = (event) => event.pointerType !== "touch" && inspect(scene, event.target);
  for (const node of byId("map").querySelectorAll("[tabindex]")) node.onfocus = () => inspect(scene, node);
}

// Pointing at a button shows its target on the table, and the other way round.
for (const type of ["pointerover", "focusin"]) {
  byId("table").addEventListener(type, (event) => markAction(actionAt(event.target), "pointed"));
}
