// The screen of a game: shows each state of a session, and hands it the person's moves.

import { showAdviceFailure, showHint } from "./advice.js";
import { Failure, gameRoutes, getFacts } from "./api.js";
import { showHoldings } from "./cards.js";
import { listen } from "./controls.js";
import { byId, fill } from "./dom.js";
import { downloadRecord, showEnding } from "./ending.js";
import { afterPreviousTurn, extendLog, loggedEntries, resetLog } from "./log.js";
import { isTouchTable } from "./map.js";
import { movesOf } from "./moves.js";
import { go, reopen, showScreen } from "./navigation.js";
import { attempt, patiently } from "./notice.js";
import { ownersOf } from "./owners.js";
import { Playback } from "./playback.js";
import { showGuesses } from "./players.js";
import { areasOf, showPosition } from "./position.js";
import { clearSelection, showPrompt, showWaiting } from "./prompt.js";
import { offerRules } from "./rules.js";
import { Seats } from "./seats.js";
import { Session } from "./session.js";
import { noteOnTicket, placeOf, ticketAt } from "./storage.js";

/** The ticket at a place, its routes and its state. A game that cannot be opened keeps its ticket. */
export async function fetchGame(place) {
  const ticket = ticketAt(place);
  if (!ticket) throw new Failure(401, "This browser has no seat at that game. Ask a player for a link.");
  const routes = gameRoutes(ticket);
  return { ticket, routes, state: await patiently(routes.state()) };
}

export async function openTable(place, signal) {
  const game = await fetchGame(place);
  const { view, seats } = game.state;
  new Table(game, await getFacts(view.rules, seats.length), signal);
}

class Table {
  #ticket;
  #routes;
  #facts;
  #session;
  #playback;
  #seats;
  #scene;
  #firstNew; // in the log, since the person's last move
  #firstUntold; // the same, but earlier if that move was part of an event, which put off all other news
  #attended = null; // the decision to which the focus was last drawn
  #wasDeciding = false;

  constructor({ ticket, routes, state }, facts, signal) {
    this.#ticket = ticket;
    this.#routes = routes;
    this.#facts = facts;
    this.#firstNew = this.#firstUntold = afterPreviousTurn(state);
    this.#session = new Session(routes, state, signal, {
      changed: (next) => this.#receive(next),
      status: (status) => (byId("table").dataset.status = status),
      gone: reopen,
    });
    this.#playback = new Playback(signal, {
      step: (scene, isFirst) => this.#showStep(scene, isFirst),
      caughtUp: () => this.#show(),
    });
    this.#seats = new Seats(ticket, routes);
    // Another tab may leave the game.
    addEventListener("storage", () => ticketAt(placeOf(ticket)) || reopen(), { signal });
    byId("guesses").hidden = true;
    resetLog([]);
    offerRules(facts, state.seats.length);
    this.#bindButtons(signal);
    showScreen("table");
    this.#receive(state);
  }

  #bindButtons(signal) {
    const routes = this.#routes;
    byId("hint").onclick = () => {
      clearSelection();
      fill(byId("advice"), "Thinking…");
      this.#ask(routes.hint, (hint) => showHint(this.#scene, hint));
    };
    byId("guess").onclick = () => {
      clearSelection();
      fill(byId("advice")); // a small screen has room for one of them
      byId("guess").setAttribute("aria-pressed", !this.#wantsGuesses);
      this.#guess();
    };
    byId("open-review").onclick = () => go(`review/${placeOf(this.#ticket)}`);
    byId("download").onclick = () => downloadRecord(routes, this.#ticket.id);
    isTouchTable.addEventListener("change", () => this.#playback.isPlaying || this.#show(), { signal });
  }

  get #wantsGuesses() {
    return byId("guess").getAttribute("aria-pressed") === "true";
  }

  /** The log that may hold news, of no more than the last round. */
  get #recent() {
    const { log, seat, view } = this.#scene;
    const entries = seat === null ? log : log.slice(this.#firstUntold);
    return entries.filter(({ turn }) => turn > 0 && turn >= view.this_turn.number - view.players.length);
  }

  #receive(state) {
    const { view, log, seat, seats, decision } = state;
    if (this.#scene && decision !== this.#scene.decision) {
      this.#firstNew = this.#scene.log.length;
      if (!this.#scene.view.this_turn.event) this.#firstUntold = this.#firstNew;
    }
    const names = seats.map(({ name }) => name);
    if (this.#scene?.owners.some(({ name }, place) => name !== names[place])) resetLog([]);
    this.#scene = {
      facts: this.#facts,
      view,
      log,
      seat,
      decision,
      owners: ownersOf(seats, seat),
      moves: movesOf(view.legal),
      personalities: view.result?.personalities,
      changed: [],
    };
    const isOver = Boolean(view.result);
    noteOnTicket(placeOf(this.#ticket), { names, turn: view.this_turn.number, isOver });
    document.title = `${view.legal.length ? "Your move · " : ""}Morpork`;
    this.#seats.update(state);
    this.#playback.playTo(this.#scene);
  }

  #showStep(scene, isFirst) {
    byId("table").dataset.stage = "playing";
    delete byId("table").dataset.decision;
    extendLog(scene.log, scene.owners, this.#firstNew);
    listen(scene);
    showHoldings(scene);
    // Somebody who was only waiting may be reading the log, and is left to it.
    if (isFirst && this.#wasDeciding) this.#drawAttention("skip-playback");
  }

  #show() {
    const recent = this.#recent;
    const scene = { ...this.#scene, changed: areasOf(this.#scene.log.slice(loggedEntries())) };
    const { view, moves, decision } = scene;
    byId("table").dataset.stage = view.result ? "over" : "playing";
    byId("table").dataset.decision = decision;
    showPosition(scene);
    showHoldings(scene);
    if (view.result) showEnding(scene);
    else if (moves.length) showPrompt(scene, recent);
    else showWaiting(scene, recent);
    extendLog(scene.log, scene.owners, this.#firstNew);
    listen(scene, (action) => this.#session.move(action));
    this.#guess();
    // Focus goes to the question and not to an answer, so that a second Enter plays nothing.
    const moment = `${decision} ${moves.length > 0} ${Boolean(view.result)}`;
    if (moment !== this.#attended) this.#drawAttention(view.result ? "verdict" : "question");
    this.#attended = moment;
    this.#wasDeciding = moves.length > 0;
  }

  /** The map and the prompt are both in sight at the top of the page, on every size of screen. */
  #drawAttention(id) {
    byId(id).focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  /** Uses the answer, or reports the failure, only if the game has not moved on meanwhile. */
  #ask(route, use) {
    const { state } = this.#session;
    const isCurrent = () => this.#session.state === state;
    const ask = async () => {
      try {
        const answer = await route(state.decision);
        if (isCurrent()) use(answer);
      } catch (error) {
        if (!isCurrent()) return;
        fill(byId("advice"));
        if (error.isGone || error.isStale) this.#session.refresh();
        else throw error;
      }
    };
    attempt(ask, showAdviceFailure);
  }

  #guess() {
    const use = (guesses) => showGuesses(this.#scene, this.#wantsGuesses ? guesses : null);
    const canGuess = !this.#scene.view.result && !byId("guess").hidden;
    if (this.#wantsGuesses && canGuess) this.#ask(this.#routes.beliefs, use);
    else use(null);
  }
}
