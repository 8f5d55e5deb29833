// The screen that goes back over a finished game, turn by turn and decision by decision.

import { Failure, getFacts, recordRoutes } from "./api.js";
import { showHoldings } from "./cards.js";
import { listen } from "./controls.js";
import { button, byId, fill, html } from "./dom.js";
import { resetLog } from "./log.js";
import { chanceChart, decisionDetails, mistakeList } from "./mistakes.js";
import { movesOf } from "./moves.js";
import { cargo, goBack, showScreen } from "./navigation.js";
import { attempt, patiently } from "./notice.js";
import { ownersOf } from "./owners.js";
import { areasOf, showPosition } from "./position.js";
import { markAction } from "./prompt.js";
import { offerRules } from "./rules.js";
import { fetchGame } from "./table.js";
import { botsThoughts } from "./thoughts.js";

export async function reviewGame(place) {
  const { routes, state } = await fetchGame(place);
  await openReview(routes, { seat: state.seat, mayChooseSeat: false, exit: `game/${place}` });
}

export async function reviewRecord() {
  const record = cargo();
  if (!record) throw new Failure(0, "No record is open. Choose one at the start.");
  if (record.game === "narrative") throw new Failure(0, "The page reviews records of the board game only.");
  await openReview(recordRoutes(record), { mayChooseSeat: true, exit: "start" });
}

async function openReview(routes, options) {
  const game = await patiently(routes.review());
  const firstPerson = game.seats.findIndex(({ agent }) => !agent);
  const seat = options.seat ?? Math.max(firstPerson, 0);
  new Review(routes, game, await getFacts(game.view.rules, game.seats.length), { ...options, seat });
}

class Review {
  #routes;
  #game;
  #facts;
  #seat;
  #now; // a turn's number, or one more for the final position
  #analyses = new Map(); // by seat: its decisions and its log

  constructor(routes, game, facts, { seat, mayChooseSeat, exit }) {
    this.#routes = routes;
    this.#game = game;
    this.#facts = facts;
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
    chooser.onchange = () => this.#chooseSeat(Number(chooser.value));
    byId("table").dataset.stage = "review";
    delete byId("table").dataset.status;
    byId("guesses").hidden = true;
    offerRules(facts, game.seats.length);
    showScreen("table");
    this.#chooseSeat(seat);
    slider.focus({ preventScroll: true });
  }

  get #owners() {
    return ownersOf(this.#game.seats, this.#seat);
  }

  #chooseSeat(seat) {
    this.#seat = seat;
    this.#showTurn(this.#now);
    const analyse = async () => {
      fill(
        byId("mistakes"),
        html("p", { class: "quiet working" }, "Weighing each decision. This takes some seconds…"),
      );
      if (!this.#analyses.has(seat)) this.#analyses.set(seat, await this.#routes.decisions(seat));
      if (seat !== this.#seat) return;
      const { decisions } = this.#analyses.get(seat);
      fill(
        byId("mistakes"),
        mistakeList(
          decisions,
          (each) => this.#sceneOf(each),
          (each) => this.#showDecision(each),
        ),
      );
      this.#showCharts();
    };
    attempt(analyse, (message, retry) => {
      if (seat === this.#seat) fill(byId("mistakes"), html("p", {}, message), button("Try again", retry));
    });
  }

  #sceneOf({ view, log_length: length }) {
    return {
      facts: this.#facts,
      view,
      seat: this.#seat,
      owners: this.#owners,
      moves: movesOf(view.legal),
      log: this.#analyses.get(this.#seat).log.slice(0, length),
    };
  }

  #showCharts() {
    const { turns } = this.#game;
    const pickTurn = (turn) => this.#stepTo(turn);
    const decisions = this.#analyses.get(this.#seat)?.decisions ?? [];
    fill(
      byId("chances"),
      chanceChart(decisions, this.#owners[this.#seat], { turns: turns.length, now: this.#now, pickTurn }),
    );
    fill(byId("thoughts"), botsThoughts(turns, this.#now, this.#owners, pickTurn));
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
      facts: this.#facts,
      view: { ...view, hand: null },
      seat: this.#seat,
      owners,
      moves: [],
      personalities,
      changed,
    };
    byId("review").classList.remove("at-decision");
    fill(byId("decision"));
    this.#show(scene, title, during(Math.min(now, turns.length)));
  }

  #showDecision(decision) {
    const scene = this.#sceneOf(decision);
    const close = () => {
      this.#showTurn(this.#now);
      byId("mistakes").querySelector(`[data-number="${decision.number}"]`).focus();
    };
    this.#now = decision.turn;
    this.#show(
      scene,
      `Turn ${decision.turn}: as it looked then`,
      scene.log.filter(({ turn }) => turn === decision.turn),
    );
    byId("review").classList.add("at-decision");
    fill(byId("decision"), decisionDetails(scene, decision), button("All decisions", close));
    markAction(decision.best.id, "hinted");
    byId("decision-title").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}
