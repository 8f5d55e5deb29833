// Who is at the table: the links that bring others, news of who came and went, and bots that stand in.

import { askFirst } from "./dialogs.js";
import { button, byId, capitalised, counted, fill, html } from "./dom.js";
import { linkTo } from "./joining.js";
import { botNames } from "./names.js";
import { attempt, notify } from "./notice.js";
import { nameTag, ownersOf } from "./owners.js";
import { isOfSeats, sentence, SET_UP } from "./sentences.js";
import { isKept, noteOnTicket, placeOf, ticketAt } from "./storage.js";

const STALLED = "Nothing has happened for a while. If somebody has gone, a bot can play until they are back.";
const NOT_KEPT = "This browser could not store your seat, so it will be lost with this tab.";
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

function standing(seat, isHost) {
  if (seat.open) return "Not yet taken";
  if (seat.agent) return `${capitalised(seat.agent)} bot${seat.replaced ? ", standing in" : ""}`;
  return [seat.isYou && "You", isHost && "Host"].filter(Boolean).join(" · ");
}

export class Seats {
  #ticket;
  #routes;
  #state = null;

  constructor(ticket, routes) {
    this.#ticket = ticket;
    this.#routes = routes;
    byId("open-seats").hidden = false;
    byId("open-seats").onclick = () => byId("seats").showModal();
    if (this.#isAtRisk) notify(`${NOT_KEPT} Under “Seats” is a link that brings you back.`);
  }

  update(state) {
    const before = this.#state;
    this.#state = state;
    const isNews = (entry) => (before ? isOfSeats(entry) : entry.kind === "set_up");
    const news = state.log.slice(before?.log.length).filter(isNews);
    const told = news.map((entry) => [sentence(entry, this.#owners), " "]);
    if (news.length || before?.decision !== state.decision) fill(byId("arrivals"), told);
    if (news.length || state.view.result || before?.may_replace !== state.may_replace) {
      this.#showSeats();
      this.#offerStandIns();
    }
  }

  get #owners() {
    return ownersOf(this.#state.seats, this.#state.seat);
  }

  get #isAtRisk() {
    return this.#ticket.seat !== null && !isKept(this.#ticket);
  }

  #mayReplace(other) {
    const { seat, host, view, may_replace: isStalled } = this.#state;
    return !other.isYou && !other.agent && !view.result && (isStalled || (other.open && seat === host));
  }

  #mayTakeBack(owner) {
    return owner.isYou && owner.replaced === "silent" && !this.#state.view.result;
  }

  /** A dialog would cover the news of a failure. */
  #change(send) {
    attempt(send, (message, retry) => {
      byId("seats").close();
      notify(message, retry);
    });
  }

  #standInButton(other, label) {
    const replace = () => {
      const [name] = botNames(this.#state.seats.map((seat) => seat.name));
      this.#change(() => this.#routes.replace(other.index, other.open ? name : undefined));
    };
    const question = other.open ? "Give the open seat to a bot?" : `Let a bot play for ${other.name}?`;
    const detail = other.open
      ? "Nobody can join there afterwards."
      : "They can take the seat back, but the bot's moves will stand.";
    return button(label, () => askFirst(question, detail, "Seat a bot", replace));
  }

  #takeBackButton() {
    return button("Take your seat back", () => this.#change(this.#routes.takeSeatBack), { class: "primary" });
  }

  /** Whoever's turn it is comes first, as the likeliest to be awaited. */
  #offerStandIns() {
    const { view, may_replace: isStalled } = this.#state;
    const isActive = (owner) => owner.index === view.turn;
    const label = (other) => (other.open ? "Give an open seat to a bot" : `Let a bot play for ${other.name}`);
    const others = this.#owners.filter((other) => isStalled && this.#mayReplace(other));
    others.sort((first, second) => isActive(second) - isActive(first));
    fill(
      byId("stand-ins"),
      others.length > 0 && html("p", {}, STALLED),
      others.map((other) => this.#standInButton(other, label(other))),
      this.#owners.some((owner) => this.#mayTakeBack(owner)) && this.#takeBackButton(),
    );
  }

  #showSeats() {
    const { id, seats, seat, host, view, set_up: setUp } = this.#state;
    const { invitation, watchToken } = ticketAt(placeOf(this.#ticket)) ?? {};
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
        this.#mayReplace(owner) && this.#standInButton(owner, "Seat a bot"),
        this.#mayTakeBack(owner) && this.#takeBackButton(),
      );
    fill(byId("invitation"), invite());
    fill(byId("seat-list"), this.#owners.map(row));
    fill(
      byId("links"),
      setUp.length > 0 && html("p", {}, SET_UP),
      this.#isAtRisk && [
        html("p", {}, html("b", {}, NOT_KEPT), " Keep this link, and show it to nobody:"),
        linkField("Link to your seat", linkTo("seat", id, this.#ticket.token)),
      ],
      invite(),
      html("p", {}, "Anyone with a link to watch sees the table, but no hand and no secret."),
      watchToken
        ? linkField("Link to watch", linkTo("watch", id, watchToken))
        : seat !== null && button("Make a link to watch", () => this.#change(() => this.#addSpectator())),
    );
  }

  async #addSpectator() {
    const watchToken = await this.#routes.addSpectator();
    noteOnTicket(placeOf(this.#ticket), { watchToken });
    this.#showSeats();
    byId("links").querySelector("[aria-label='Link to watch']").focus();
  }
}
