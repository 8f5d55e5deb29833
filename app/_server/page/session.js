// Keeps one game as the server has it, whoever moves and in whichever tab, and sends the person's moves.
//
// One request at a time may bring a state, so states arrive in order: either the wait for a change, or a move.

import { Failure, isCancellation } from "./api.js";
import { notify } from "./notice.js";

const RETRY_MILLISECONDS = 3000;
const TOO_MANY_WAITING = 429;

export class Session {
  state;
  #routes;
  #signal;
  #listener;
  #following = null;
  #status; // "ready", "busy" while a move is on its way, or "cut-off"
  #withdraw = null; // the notice that this session last raised
  #isComplaining = false; // with a notice that goes when the game next moves
  #unanswered = null; // the number of a decision whose move was sent, and may or may not have been made

  /** The listener has `changed(state)`, `status(name)` and `gone()`. The signal ends the session. */
  constructor(routes, state, signal, listener) {
    this.state = state;
    this.#routes = routes;
    this.#signal = signal;
    this.#listener = listener;
    signal.addEventListener("abort", () => this.#stopFollowing());
    document.addEventListener("visibilitychange", () => this.refresh(), { signal });
    addEventListener("online", () => this.refresh(), { signal });
    this.#setStatus("ready");
    this.#follow(state.tag);
  }

  refresh() {
    if (this.#status !== "busy") this.#follow();
  }

  async move(action) {
    if (this.#status === "busy") return;
    const { decision, log } = this.state;
    this.#stopFollowing();
    this.#setStatus("busy");
    this.#withdrawNotice();
    let after;
    try {
      this.#accept(await this.#routes.act(action, decision, log.length));
      after = this.state.tag;
    } catch (error) {
      if (isCancellation(error)) return;
      if (!(error instanceof Failure)) throw error;
      this.#explain(error, decision);
    }
    if (this.#status === "busy") this.#setStatus("ready");
    this.#follow(after);
  }

  #setStatus(status) {
    this.#status = status;
    this.#listener.status(status);
  }

  #explain(failure, decision) {
    if (failure.isStale && this.#unanswered === decision) {
      this.#tell("Your earlier move had reached the server after all. This is the position after it.");
    } else if (failure.isStale) {
      this.#tell("The game had already moved on, perhaps in another tab. This is the present position.");
    } else if (!failure.status) {
      this.#unanswered = decision;
      this.#cutOff(failure);
    } else if (!failure.isGone) {
      this.#complain(failure.message);
    }
  }

  #tell(text, retry = null) {
    this.#withdraw = notify(text, retry);
  }

  #complain(text, retry = null) {
    this.#isComplaining = true;
    this.#tell(text, retry);
  }

  #withdrawNotice() {
    this.#isComplaining = false;
    this.#withdraw?.();
  }

  #cutOff(failure) {
    if (this.#status === "cut-off") return;
    this.#setStatus("cut-off");
    this.#complain(`${failure.message} Your game is kept, and the page goes on trying.`, () => {
      this.#setStatus("ready");
      this.refresh();
    });
  }

  #accept(reply) {
    const isNew = reply.tag !== this.state.tag;
    const isBack = this.#status === "cut-off";
    if (this.#isComplaining && (isNew || isBack)) this.#withdrawNotice();
    if (reply.decision === this.#unanswered) {
      this.#complain("The server is back, but has not made your move. You can make it again.");
    }
    this.#unanswered = null;
    this.#setStatus("ready");
    if (!isNew) return;
    this.state = { ...reply, log: this.state.log.slice(0, reply.log_from).concat(reply.log) };
    this.#listener.changed(this.state);
  }

  #stopFollowing() {
    this.#following?.abort();
  }

  /** A browser has few connections to a host, so a hidden tab holds one only while others must move. */
  get #expectsChange() {
    const { result, legal } = this.state.view;
    return !result && !(document.hidden && legal.length);
  }

  /** Without `after`, it begins by fetching the state at once. */
  async #follow(after) {
    this.#stopFollowing();
    this.#following = new AbortController();
    const { signal } = this.#following;
    while (!signal.aborted && !this.#signal.aborted && (!after || this.#expectsChange)) {
      try {
        this.#accept(await this.#routes.state({ after, logFrom: this.state.log.length, signal }));
        after = this.state.tag;
      } catch (error) {
        if (isCancellation(error)) return;
        if (!(error instanceof Failure)) throw error;
        if (error.isGone) return this.#listener.gone();
        if (error.status !== TOO_MANY_WAITING) this.#cutOff(error);
        after = undefined;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }
}
