// What this browser remembers: a ticket for each place that it has at a game, and the person's settings.
//
// A ticket is `{id, seat, token}`, where a spectator's seat is null, with whatever else is noted on it. Each
// has a key of its own, so that tabs never write over one another's games.

const TICKET = "morpork.game.v2.";
const ONLY_TICKET = "morpork.game.v1"; // version 1 kept one game, in which the person sat first
const SETTINGS = "morpork.settings.v1";

// A browser may refuse storage. What it would not keep then lasts as long as the page.
const unsaved = new Map();

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const read = (key) => unsaved.get(key) ?? stored((storage) => JSON.parse(storage.getItem(key)));

/** Whether it will outlast the page. */
function write(key, value) {
  const isSaved = stored((storage) => storage.setItem(key, JSON.stringify(value))) !== null;
  if (isSaved) unsaved.delete(key);
  else unsaved.set(key, value);
  return isSaved;
}

function remove(key) {
  unsaved.delete(key);
  stored((storage) => storage.removeItem(key));
}

/** The part of an address that names the ticket. It holds no secret. */
export const placeOf = ({ id, seat }) => `${id}/${seat ?? "watch"}`;

export const ticketAt = (place) => read(TICKET + place);
export const forgetTicket = (ticket) => remove(TICKET + placeOf(ticket));

/** Keeps whatever was already noted on it. */
export const saveTicket = (ticket) =>
  write(TICKET + placeOf(ticket), { ...ticketAt(placeOf(ticket)), ...ticket, seen: Date.now() });

/** The latest first. */
export function savedTickets() {
  const keys = new Set([...(stored(Object.keys) ?? []), ...unsaved.keys()]);
  const tickets = [...keys].filter((key) => key.startsWith(TICKET)).map(read);
  return tickets.filter((ticket) => ticket?.token).sort((first, second) => second.seen - first.seen);
}

export function upgradeStorage() {
  const ticket = read(ONLY_TICKET);
  if (ticket?.token && saveTicket({ ...ticket, seat: 0 })) remove(ONLY_TICKET);
}

export const settings = () => read(SETTINGS) ?? {};
export const saveSettings = (changes) => write(SETTINGS, { ...settings(), ...changes });
