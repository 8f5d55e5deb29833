// What this browser remembers: a ticket for each place that it has at a game, and the person's settings.
//
// A ticket is `{id, seat, token}`, where a spectator's seat is null, with whatever else is noted on it. Each
// has a key of its own, so that tabs never write over one another's games.

// Behind a proxy, several servers may share one origin, and so one storage.
const SERVER = location.pathname === "/" ? "" : location.pathname;
const TICKET = `${SERVER}morpork.game.v2.`;
const ONLY_TICKET = `${SERVER}morpork.game.v1`; // version 1 kept one game, in which the person sat first
const REQUEST = `${SERVER}morpork.request.v1.`;
const SETTINGS = "morpork.settings.v1";

const inPage = Object.create({
  getItem: (key) => inPage[key] ?? null,
  setItem: (key, text) => void (inPage[key] = text),
  removeItem: (key) => delete inPage[key],
});

// A browser may refuse storage, or have it full. A value then lasts as long as the tab, or else the page.
const lasting = () => localStorage;
const SHELVES = [lasting, () => sessionStorage, () => inPage];

function using(shelf, use) {
  try {
    return use(shelf());
  } catch {
    return null;
  }
}

/** A copy on a later shelf is the newer. */
function read(key) {
  const copies = SHELVES.map((shelf) => using(shelf, (storage) => JSON.parse(storage.getItem(key))));
  return copies.findLast((copy) => copy !== null) ?? null;
}

function remove(key, shelves = SHELVES) {
  for (const shelf of shelves) using(shelf, (storage) => storage.removeItem(key));
}

function write(key, value) {
  const text = JSON.stringify(value);
  const used = SHELVES.findIndex((shelf) => using(shelf, (storage) => storage.setItem(key, text)) !== null);
  remove(key, SHELVES.slice(used + 1));
}

/** The part of an address that names the ticket. It holds no secret. */
export const placeOf = ({ id, seat }) => `${id}/${seat ?? "watch"}`;

export const ticketAt = (place) => read(TICKET + place);
export const forgetTicket = (ticket) => remove(TICKET + placeOf(ticket));

/** Whether it will outlast the tab. */
export const isKept = (ticket) =>
  Boolean(using(lasting, (storage) => storage.getItem(TICKET + placeOf(ticket))));

/** Keeps whatever was already noted on it. */
export const saveTicket = (ticket) =>
  write(TICKET + placeOf(ticket), { ...ticketAt(placeOf(ticket)), ...ticket, seen: Date.now() });

/** Does nothing if another tab has given the ticket up. */
export function noteOnTicket(place, notes) {
  const ticket = ticketAt(place);
  if (ticket) saveTicket({ ...ticket, ...notes });
}

/** The latest first. */
export function savedTickets() {
  const keys = new Set(SHELVES.flatMap((shelf) => using(shelf, Object.keys) ?? []));
  const tickets = [...keys].filter((key) => key.startsWith(TICKET)).map(read);
  return tickets.filter((ticket) => ticket?.token).sort((first, second) => second.seen - first.seen);
}

export function upgradeStorage() {
  const old = read(ONLY_TICKET);
  if (!old?.token) return;
  const ticket = { ...old, seat: 0 };
  saveTicket(ticket);
  if (isKept(ticket)) remove(ONLY_TICKET);
}

// The key of each request that creates something is kept until it is answered, even across a reload.
export const requestKey = (name) => read(REQUEST + name);
export const saveRequestKey = (name, key) => write(REQUEST + name, key);
export const forgetRequestKey = (name) => remove(REQUEST + name);

export const settings = () => read(SETTINGS) ?? {};
export const saveSettings = (changes) => write(SETTINGS, { ...settings(), ...changes });
