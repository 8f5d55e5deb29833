// One person at one game: shows each state that the server sends, and sends their moves.
// All the others are bots, so in every state the person must decide or the game is over.

import { legalMoves } from "./actions.js";
import { showHoldings } from "./cards.js";
import { listen } from "./controls.js";
import { byId } from "./dom.js";
import { downloadRecord, showEnding } from "./ending.js";
import { afterPreviousTurn, extendLog, resetLog } from "./log.js";
import { attempt, dismiss, notify } from "./notice.js";
import { ownersOf } from "./owners.js";
import { showGuesses } from "./players.js";
import { changedAreas, showPosition } from "./position.js";
import { showHint, showPrompt } from "./prompt.js";
import { openReview } from "./review.js";

const STALE = 409;
const isOneColumn = matchMedia("(max-width: 759px)"); // as in table.css

export class Sitting {
  #routes;
  #facts;
  #rejoin;
  #state = null;
  #scene = null;
  #isOpen = true;
  #isBusy = false;

  /** `rejoin` starts again from what the server has. */
  constructor(routes, facts, rejoin) {
    this.#routes = routes;
    this.#facts = facts;
    this.#rejoin = rejoin;
    this.#setBusy(false);
    resetLog([]);
    byId("guesses").hidden = true;
    byId("hint").onclick = () => this.#ask(routes.hint, (hint) => showHint(this.#scene, hint), "Thinking…");
    byId("guess").onclick = () => {
      byId("guess").setAttribute("aria-pressed", !this.#wantsGuesses);
      this.#guess(true);
    };
    byId("open-review").onclick = () =>
      this.#ask(routes.review, (review) => openReview(review, this.#scene, this.#state.log));
    byId("download").onclick = () =>
      this.#ask(routes.record, (record) => downloadRecord(record, this.#state.id));
  }

  get numPlayers() {
    return this.#state.seats.length;
  }

  get #wantsGuesses() {
    return byId("guess").getAttribute("aria-pressed") === "true";
  }

  /** Replies that are still on their way are then dropped. */
  close() {
    this.#isOpen = false;
  }

  show(state) {
    if (!this.#isOpen) return;
    const { view, log } = state;
    const before = this.#state;
    const scene = {
      facts: this.#facts,
      view,
      seat: state.seat,
      owners: ownersOf(state),
      moves: legalMoves(view, this.#facts),
      changed: changedAreas(before?.view, view),
      personalities: view.result?.personalities,
    };
    this.#state = state;
    this.#scene = scene;
    byId("table").dataset.stage = view.result ? "over" : "playing";
    byId("table").dataset.decision = state.decision;
    showPosition(scene);
    showHoldings(scene);
    if (view.result) showEnding(scene);
    else showPrompt(scene);
    extendLog(log, scene.owners, before ? before.log.length : afterPreviousTurn(state));
    listen(scene, (action) => this.#choose(action));
    this.#drawAttention(before?.view.this_turn.number !== view.this_turn.number);
    this.#guess(false);
  }

  /** Focus goes to the question and not to an answer, so that a second Enter plays nothing. */
  #drawAttention(isNewTurn) {
    const { view, moves } = this.#scene;
    byId(view.result ? "verdict" : "question").focus({ preventScroll: !view.result });
    if (!isOneColumn.matches || view.result) return;
    if (isNewTurn || moves.some((move) => "area" in move)) byId("board").scrollIntoView();
    else if (moves.some((move) => view.hand.includes(move.card))) byId("holdings").scrollIntoView();
  }

  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    byId("table").classList.toggle("busy", isBusy);
  }

  async #choose(action) {
    if (this.#isBusy) return;
    this.#setBusy(true);
    dismiss();
    await attempt(() => this.#submit(action), this.#rejoin);
    if (this.#isOpen) this.#setBusy(false);
  }

  async #submit(action) {
    try {
      this.show(await this.#routes.act(action, this.#state.decision));
    } catch (error) {
      if (error.isGone) return this.#rejoin();
      if (error.status !== STALE) throw error;
      this.show(await this.#routes.state());
      notify("The game had already moved on, perhaps in another tab. That move was not made.");
    }
  }

  /** Uses the answer, or reports the failure, only if the game has not moved on meanwhile. */
  #ask(route, use, meanwhile = "") {
    const state = this.#state;
    const isCurrent = () => this.#isOpen && this.#state === state;
    if (meanwhile) byId("advice").textContent = meanwhile;
    const task = async () => {
      try {
        const answer = await route();
        if (isCurrent()) use(answer);
      } catch (error) {
        if (!isCurrent() || this.#isBusy) return;
        if (error.isGone || error.status === STALE) return this.#rejoin();
        byId("advice").textContent = "";
        throw error;
      }
    };
    attempt(task);
  }

  #guess(isAsked) {
    const use = (guesses) => {
      showGuesses(this.#scene, this.#wantsGuesses ? guesses : null);
      if (isAsked) byId("guesses").scrollIntoView({ block: "nearest" });
    };
    if (this.#wantsGuesses && !this.#state.view.result) this.#ask(this.#routes.beliefs, use);
    else use(null);
  }
}
