// The screen that goes back over a finished game, turn by turn and decision by decision.

import { Failure, getFacts, getRulesets, recordRoutes } from "./api.js";
import { showHoldings } from "./cards.js";
import { listen } from "./controls.js";
import { button, byId, fill, html } from "./dom.js";
import { resetLog } from "./log.js";
import { chanceChart, decisionDetails, mistakeList } from "./mistakes.js";
import { movesOf } from "./moves.js";
import { addBookmark, bookmark, cargo, goBack, moveBookmark, onBookmark, showScreen } from "./navigation.js";
import { attempt, patiently } from "./notice.js";
import { outcome } from "./outcome.js";
import { ownersOf, possessive } from "./owners.js";
import { areasOf, showPosition } from "./position.js";
import { markAction } from "./prompt.js";
import { offerRules } from "./rules.js";
import { savedTickets, settings } from "./storage.js";
import { fetchGame } from "./table.js";
import { botsThoughts } from "./thoughts.js";

export async function reviewGame(place) {
  const { routes, state } = await fetchGame(place);
  const game = await fetchReview(routes);
  new Review(routes, game, { ownSeat: state.seat, mayChooseSeat: false, exit: `game/${place}` });
}

export async function reviewRecord() {
  const record = cargo();
  if (!record) throw new Failure(404, "No record is open. Choose one at the start.");
  if (record.game === "narrative") throw new Failure(422, "The page reviews records of the board game only.");
  const routes = recordRoutes(record);
  const game = await fetchReview(routes);
  new Review(routes, game, { ownSeat: ownSeatAmong(game.seats), mayChooseSeat: true, exit: "start" });
}

/** The server's review, with the `facts` of its rules and the shipped `rulesets`. */
async function fetchReview(routes) {
  const [game, rulesets] = await patiently(Promise.all([routes.review(), getRulesets()]));
  return { ...game, rulesets, facts: await getFacts(game.view.rules, game.seats.length) };
}

/** A record does not say who saved it, but this browser's games or name may. Null if nothing does. */
function ownSeatAmong(seats) {
  const names = seats.map(({ name }) => name);
  const isSameTable = (ticket) =>
    ticket.seat !== null && JSON.stringify(ticket.names) === JSON.stringify(names);
  const people = [...seats.keys()].filter((seat) => !seats[seat].agent);
  const namesake = people.find((seat) => names[seat] === settings().name);
  return savedTickets().find(isSameTable)?.seat ?? namesake ?? (people.length === 1 ? people[0] : null);
}

/** Its bookmark is the `seat` whose play is reviewed, and the number of the `decision` that is open. */
class Review {
  #routes;
  #game;
  #owners;
  #seat;
  #now; // a turn's number, or one more for the final position
  #decision = null;
  #analyses = new Map(); // by seat: its decisions and its log

  constructor(routes, game, { ownSeat, mayChooseSeat, exit }) {
    this.#routes = routes;
    this.#game = game;
    this.#owners = ownersOf(game.seats, ownSeat);
    this.#now = game.turns.length + 1;
    const [slider, chooser] = [byId("review-turn"), byId("review-seat")];
    slider.max = this.#now;
    slider.oninput = () => this.#stepTo(slider.valueAsNumber);
    byId("earlier").onclick = () => this.#stepTo(this.#now - 1);
    byId("later").onclick = () => this.#stepTo(this.#now + 1);
    byId("close-review").onclick = () => goBack(exit);
    fill(
      chooser,
      game.seats.map(({ name }, value) => html("option", { value }, name)),
    );
    chooser.parentNode.hidden = !mayChooseSeat;
    chooser.onchange = () => {
      moveBookmark({ seat: Number(chooser.value) });
      this.#followBookmark();
    };
    fill(byId("outcome"), outcome({ ...game, owners: this.#owners }));
    byId("table").dataset.stage = "review";
    delete byId("table").dataset.status;
    offerRules(game.facts, game.seats.length);
    showScreen("table");
    const firstPerson = game.seats.findIndex(({ agent }) => !agent);
    moveBookmark({ seat: ownSeat ?? Math.max(firstPerson, 0), ...bookmark() });
    onBookmark(() => this.#followBookmark());
    this.#followBookmark();
    slider.focus({ preventScroll: true });
  }

  #followBookmark() {
    const { seat, decision: number } = bookmark();
    const decision = this.#analyses.get(seat)?.decisions[number];
    if (seat !== this.#seat) this.#chooseSeat(seat);
    else if (decision) this.#showDecision(decision);
    else if (this.#decision) this.#closeDecision();
  }

  #chooseSeat(seat) {
    const whose = possessive(this.#owners[seat]);
    this.#seat = seat;
    byId("review-seat").value = seat;
    fill(byId("chances-title"), `${whose} chance to win`);
    fill(byId("mistakes-title"), `${whose} costliest decisions`);
    this.#showTurn(this.#now);
    const report = (message, retry) => {
      if (seat !== this.#seat) return;
      fill(byId("mistakes"), html("p", {}, message), retry && button("Try again", retry));
    };
    attempt(() => this.#analyse(seat), report);
  }

  async #analyse(seat) {
    fill(
      byId("mistakes"),
      html("p", { class: "quiet working" }, "Weighing each decision. This takes some seconds…"),
    );
    if (!this.#analyses.has(seat)) this.#analyses.set(seat, await this.#routes.decisions(seat));
    if (seat !== this.#seat) return;
    const open = ({ number }) => {
      addBookmark({ seat, decision: number });
      this.#followBookmark();
    };
    const { decisions } = this.#analyses.get(seat);
    fill(
      byId("mistakes"),
      mistakeList(decisions, (each) => this.#sceneOf(each), open),
    );
    this.#showCharts();
    this.#followBookmark();
  }

  #sceneOf({ view, log_length: length }) {
    return {
      facts: this.#game.facts,
      view,
      seat: this.#seat,
      owners: this.#owners,
      moves: movesOf(view.legal),
      log: this.#analyses.get(this.#seat).log.slice(0, length),
    };
  }

  #showCharts() {
    const { turns, result } = this.#game;
    const pickTurn = (turn) => this.#stepTo(turn);
    const decisions = this.#analyses.get(this.#seat)?.decisions ?? [];
    const axes = { turns: turns.length, result, now: this.#now, pickTurn };
    fill(byId("chances"), chanceChart(decisions, this.#owners[this.#seat], axes));
    fill(byId("thoughts"), botsThoughts(this.#game, this.#now, this.#owners, pickTurn));
  }

  #show(scene, title, entries) {
    byId("review-turn").value = this.#now;
    byId("review-turn").setAttribute("aria-valuetext", title);
    byId("review-title").textContent = title;
    showPosition(scene);
    showHoldings(scene);
    resetLog(entries, scene.owners);
    listen(scene);
    this.#showCharts();
  }

  /** On a phone the map may be out of sight, below the decisions. */
  #stepTo(turn) {
    if (this.#decision) history.back();
    this.#showTurn(turn);
    byId("map").scrollIntoView({ block: "nearest" });
  }

  #showTurn(wanted) {
    const { turns, log, view: last } = this.#game;
    const now = (this.#now = Math.min(Math.max(wanted, 1), turns.length + 1));
    const owners = this.#owners;
    const turn = turns[now - 1];
    const { view, personalities } = turn ?? { view: last, personalities: last.result.personalities };
    const during = (number) => log.filter((entry) => entry.turn === number);
    const changed = now > 1 ? areasOf(during(now - 1)) : [];
    const title = turn
      ? `Turn ${now} of ${turns.length}: ${owners[turn.seat].name} to play`
      : "The final position";
    const scene = {
      facts: this.#game.facts,
      view: { ...view, hand: null },
      seat: this.#seat,
      owners,
      moves: [],
      personalities,
      changed,
    };
    this.#decision = null;
    byId("review").classList.remove("at-decision");
    fill(byId("decision"));
    this.#show(scene, title, during(Math.min(now, turns.length)));
  }

  #showDecision(decision) {
    const scene = this.#sceneOf(decision);
    this.#decision = decision;
    this.#now = decision.turn;
    this.#show(
      scene,
      `Turn ${decision.turn}: as it looked then`,
      scene.log.filter(({ turn }) => turn === decision.turn),
    );
    byId("review").classList.add("at-decision");
    fill(
      byId("decision"),
      decisionDetails(scene, decision),
      button("All decisions", () => history.back()),
    );
    markAction(decision.best.id, "hinted");
    byId("decision-title").focus({ preventScroll: true });
    scrollTo(0, 0);
    byId("review").parentNode.scrollTop = 0; // on a sideways phone, the column scrolls by itself
  }

  #closeDecision() {
    const { number } = this.#decision;
    this.#showTurn(this.#now);
    byId("mistakes").querySelector(`[data-number="${number}"]`).focus();
  }
}
