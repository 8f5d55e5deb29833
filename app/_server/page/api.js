// The server's routes, and the ticket to a game that this browser keeps.

const TICKET = "morpork.game.v1";

/** `status` is 0 when no reply came. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** The server no longer has the game, or this seat in it. */
  get isGone() {
    return this.status === 401;
  }
}

async function request(method, path, { token, body } = {}) {
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = "application/json";
  let reply, data;
  try {
    reply = await fetch(`/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    data =
      reply.headers.get("Content-Type")?.includes("json") && reply.status !== 204 && (await reply.json());
  } catch {
    throw new Failure(0, "The server did not answer. Is it still running?");
  }
  if (!reply.ok)
    throw new Failure(reply.status, `The server says: ${data.detail ?? `error ${reply.status}`}.`);
  return data;
}

export const isWarm = async () => (await request("GET", "/health")).warm;
export const getFacts = () => request("GET", "/ankh_morpork/facts");
export const getAgents = async () => (await request("GET", "/agents")).ankh_morpork;

/** The person sits first. Returns the ticket: the game's id and their token. */
export async function createGame(seats) {
  const { id, tokens } = await request("POST", "/games", { body: { game: "ankh_morpork", seats } });
  return { id, token: tokens[0] };
}

export function gameRoutes({ id, token }) {
  const call = (method, route, body) =>
    request(method, `/games/${encodeURIComponent(id)}${route}`, { token, body });
  return {
    state: () => call("GET", ""),
    act: (action, decision) => call("POST", "/actions", { action, decision }),
    hint: () => call("GET", "/hint"),
    beliefs: async () => (await call("GET", "/beliefs")).beliefs,
    review: () => call("GET", "/review"),
    record: () => call("GET", "/record"),
    leave: () => call("DELETE", ""),
  };
}

// A browser may refuse storage. The game then works, but does not outlast the page.

export function savedTicket() {
  try {
    const ticket = JSON.parse(localStorage.getItem(TICKET));
    return ticket.id && ticket.token ? ticket : null;
  } catch {
    return null;
  }
}

export function saveTicket(ticket) {
  try {
    localStorage.setItem(TICKET, JSON.stringify(ticket));
  } catch {
    // See above.
  }
}
