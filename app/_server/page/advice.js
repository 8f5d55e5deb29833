// A better move, the turn that it leads to, and how the other moves compare: for hints and for the review.

import { bar, button, byId, fill, html, percent } from "./dom.js";
import { labelOf, stepLabel } from "./moves.js";
import { markAction } from "./prompt.js";

// A gap of less than this many standard errors may be luck.
const NOISE = 2;

export function planList(scene, action, plan) {
  const steps = [action, ...plan].map((step) => stepLabel(scene, step));
  return html(
    "ol",
    { class: "plan" },
    steps.map((step) => html("li", {}, step)),
  );
}

/** Every legal move with its chance to win, from `best` down. `noteOn(move)` may add a remark. */
export function comparison(scene, best, values, noteOn) {
  const rank = ({ id }) => values[id] + Number(id === best.id); // which leads even those that tie with it
  const moves = scene.moves.toSorted((first, second) => rank(second) - rank(first));
  const row = (move) => {
    const note = noteOn(move);
    return html(
      "div",
      { class: "meter" },
      html("dt", {}, labelOf(scene, move), note && html("small", {}, ` ${note}`)),
      html("dd", {}, percent(values[move.id]), bar(values[move.id])),
    );
  };
  return html(
    "dl",
    { class: "comparison", tabindex: 0, "aria-label": "The chance to win after each move" },
    moves.map(row),
  );
}

export function showHint(scene, { action, values, value_errors: errors, plan, win_estimate: estimate }) {
  const chance = values?.[action.id] ?? estimate;
  const odds = chance === null ? "" : ` Your chance to win is then about ${percent(chance)}.`;
  const noteOn = ({ id }) => {
    if (id === action.id) return "★ the hint";
    return chance - values[id] <= NOISE * errors[id] && "about as good";
  };
  const part = (title, contents) => html("details", {}, html("summary", {}, title), contents);
  const turn = plan?.length > 0 && part("The planned turn", planList(scene, action, plan));
  if (turn) turn.open = true;
  fill(
    byId("advice"),
    html("p", { class: "verdict" }, `Hint: ${labelOf(scene, action)}.${odds}`),
    button(
      "×",
      () => {
        fill(byId("advice"));
        byId("hint").focus({ preventScroll: true });
      },
      { id: "close-hint", "aria-label": "Close the hint" },
    ),
    turn,
    values && part("How the moves compare", comparison(scene, action, values, noteOn)),
  );
  markAction(action.id, "hinted");
}

/** A hint or a guess that failed is told of where it would have been, so it goes with the decision. */
export function showAdviceFailure(message, retry) {
  const again = () => {
    fill(byId("advice"));
    retry();
  };
  fill(byId("advice"), html("p", {}, message), retry && button("Try again", again));
}
