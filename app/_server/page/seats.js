// Who is at the table: the links that bring others, news of who came and went, and bots that stand in.

import { askFirst } from "./dialogs.js";
import { button, byId, capitalised, counted, fill, html } from "./dom.js";
import { linkTo } from "./joining.js";
import { attempt, notify } from "./notice.js";
import { nameTag, ownersOf } from "./owners.js";
import { placeOf, saveTicket, ticketAt } from "./storage.js";

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];
const ONLY_HERE = "It opens only on this computer. For others, start the server with ";

function linkField(label, link) {
  const input = html("input", { readonly: true, value: link, "aria-label": label });
  input.onfocus = () => input.select();
  const copy = button("Copy", async () => {
    input.select();
    // Only a secure page has the clipboard, and friends' servers on a home network are seldom that.
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    if (isCopied || document.execCommand("copy")) copy.textContent = "Copied";
  });
  const warning =
    LOOPBACK.includes(location.hostname) &&
    html("p", { class: "quiet" }, ONLY_HERE, html("code", {}, "--host"), ".");
  return [html("div", { class: "link-field" }, input, copy), warning];
}

function change(before, seat) {
  if (!before.replaced && seat.replaced === "left")
    return `${seat.name} has left, and a bot has taken their seat.`;
  if (before.open && seat.agent) return "A bot has taken an open seat.";
  if (!before.replaced && seat.replaced) return `The host has put a bot in ${seat.name}'s seat.`;
  return before.open && !seat.open ? `${seat.name} has joined.` : [];
}

function standing(seat, isHost) {
  if (seat.open) return "Not yet taken";
  if (seat.agent) return `${capitalised(seat.agent)} bot${seat.replaced ? ", standing in" : ""}`;
  return [seat.isYou && "You", isHost && "Host"].filter(Boolean).join(" · ");
}

export class Seats {
  #place;
  #routes;
  #state = null;
  #timer;

  constructor(ticket, routes, signal) {
    this.#place = placeOf(ticket);
    this.#routes = routes;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    fill(byId("arrivals"));
    byId("open-seats").hidden = false;
    byId("open-seats").onclick = () => byId("seats").showModal();
  }

  update(state) {
    const before = this.#state;
    this.#state = state;
    const news = state.seats.flatMap((seat, place) => (before ? change(before.seats[place], seat) : []));
    if (news.length || before?.decision !== state.decision) fill(byId("arrivals"), news.join(" "));
    if (!before || news.length || state.view.result) this.#showSeats();
    this.#offerStandIns();
  }

  get #others() {
    const { seats, seat, host, view } = this.#state;
    const mayReplace = seat === host && !view.result;
    return ownersOf(seats, seat).filter((other) => mayReplace && !other.isYou && !other.agent);
  }

  #standInButton(other, label) {
    const replace = () =>
      attempt(
        () => this.#routes.replace(other.index),
        (message) => {
          byId("seats").close();
          notify(message);
        },
      );
    const question = other.open ? "Give the open seat to a bot?" : `Let a bot play for ${other.name}?`;
    const detail = other.open
      ? "Nobody can join there afterwards."
      : "They can watch, but not play again in this game.";
    return button(label, () => askFirst(question, detail, "Seat a bot", replace));
  }

  /** Once the table has stood still for as long as the server demands. */
  #offerStandIns() {
    const { view, patience } = this.#state;
    const silent = this.#others.filter(({ open }) => !open);
    clearTimeout(this.#timer);
    fill(byId("stand-ins"));
    if (view.legal.length) return;
    const buttons = silent.map((other) => this.#standInButton(other, `Let a bot play for ${other.name}`));
    this.#timer = setTimeout(() => fill(byId("stand-ins"), buttons), 1000 * patience);
  }

  #showSeats() {
    const { id, seats, seat, host, view } = this.#state;
    const { invitation, watchToken } = ticketAt(this.#place) ?? {};
    const open = view.result ? 0 : seats.filter((each) => each.open).length;
    const invite = () =>
      open > 0 &&
      invitation && [
        html("p", {}, html("b", {}, `${counted(open, "seat")} still open.`), " Send your friends this link:"),
        linkField("Link to join", linkTo("join", id, invitation)),
      ];
    const row = (owner) =>
      html(
        "li",
        {},
        nameTag(owner),
        html("small", {}, standing(owner, owner.index === host)),
        this.#others.some(({ index }) => index === owner.index) && this.#standInButton(owner, "Seat a bot"),
      );
    fill(byId("invitation"), invite());
    fill(byId("seat-list"), ownersOf(seats, seat).map(row));
    fill(
      byId("links"),
      invite(),
      html("p", {}, "Anyone with a link to watch sees the table, but no hand and no secret."),
      watchToken
        ? linkField("Link to watch", linkTo("watch", id, watchToken))
        : seat !== null && button("Make a link to watch", () => attempt(() => this.#addSpectator())),
    );
  }

  async #addSpectator() {
    const watchToken = await this.#routes.addSpectator();
    saveTicket({ ...ticketAt(this.#place), watchToken });
    this.#showSeats();
    byId("links").querySelector("[aria-label='Link to watch']").focus();
  }
}
