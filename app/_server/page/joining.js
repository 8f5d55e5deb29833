// Arriving by a link. Its secret follows the #, which a browser sends to no server, and leaves the history.

import { Failure, gameRoutes } from "./api.js";
import { byId, fill, listed } from "./dom.js";
import { offerName, refuseName, takeName } from "./names.js";
import { redirect, showScreen } from "./navigation.js";
import { attempt, dismiss, patiently } from "./notice.js";
import { named } from "./owners.js";
import { SET_UP } from "./sentences.js";
import { placeOf, savedTickets, saveTicket } from "./storage.js";

export const linkTo = (purpose, id, token) => new URL(`#${purpose}/${id}/${token}`, location.href).href;

async function follow(link) {
  const [id, token] = link.split("/");
  const routes = gameRoutes({ id, token });
  try {
    return { id, token, routes, state: await patiently(routes.state()) };
  } catch (error) {
    if (!(error instanceof Failure) || error.isPassing) throw error;
    throw new Failure(
      error.status,
      "This link leads to no game. It may be cut short, or the game was deleted.",
    );
  }
}

function enter(ticket) {
  saveTicket(ticket);
  redirect(`game/${placeOf(ticket)}`);
}

/** The token is a spectator's, or a seat's. */
export async function enterGame(link) {
  const { id, token, state } = await follow(link);
  enter({ id, seat: state.seat, token, ...(state.seat === null && { watchToken: token }) });
}

export async function joinGame(link) {
  const { id, token, routes, state } = await follow(link);
  const own = savedTickets().find((ticket) => ticket.id === id && ticket.seat !== null);
  const seated = state.seats.filter(({ open }) => !open);
  // After a lost reply, one of those seats and names may be the person's own.
  const isFull = (state.view.result || seated.length === state.seats.length) && !routes.isJoining();
  if (own && isFull) return enter(own);
  const form = byId("join-form");
  const takeSeat = async () => {
    const name = takeName(form.elements.name, routes.isJoining() ? [] : seated.map((seat) => seat.name));
    if (!name) return;
    byId("take-seat").disabled = true;
    try {
      enter({ id, invitation: token, ...(await patiently(routes.join(name))) });
    } catch (error) {
      if (!error.isStale) throw error;
      await joinGame(link); // another was quicker, to the last seat or to the name
      if (!form.hidden) refuseName(form.elements.name);
    } finally {
      byId("take-seat").disabled = false;
    }
  };
  byId("join-title").textContent = isFull ? "Every seat is taken" : "You are invited to play";
  const caution = state.set_up.length > 0 && ` ${SET_UP}`;
  fill(byId("join-players"), "At the table: ", listed(seated.map(named)), ".", caution);
  form.hidden = isFull;
  form.onsubmit = (event) => {
    event.preventDefault();
    dismiss();
    attempt(takeSeat);
  };
  offerName(form.elements.name);
  byId("own-seat").hidden = !own;
  byId("own-seat").onclick = () => enter(own);
  byId("only-watch").onclick = () => enter({ id, seat: null, token });
  showScreen("join");
  byId("join-title").focus();
}
