// The server's routes. Every request ends: with a reply, a failure, a time-out or a cancellation.

const TIME_OUT_SECONDS = 20;
const HEALTH_SECONDS = 3;
const WAIT_SECONDS = 25;
const ANALYSIS_SECONDS = 120;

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

  get isStale() {
    return this.status === 409;
  }
}

export const isCancellation = (error) => error.name === "AbortError";

const underWay = new Set();

export function cancelRequests() {
  for (const controller of underWay) controller.abort();
}

/** A server that has only just started may be compiling for minutes, and says so at once. */
export async function isPreparing() {
  try {
    const reply = await fetch("/v1/health", { signal: AbortSignal.timeout(1000 * HEALTH_SECONDS) });
    return (await reply.json()).warm === false;
  } catch {
    return false;
  }
}

function watchClock(controller, seconds) {
  const timer = setTimeout(async () => {
    if (!(await isPreparing())) controller.abort(new Failure(0, "The server did not answer in time."));
    else if (!controller.signal.aborted) watchClock(controller, seconds);
  }, 1000 * seconds);
  controller.signal.addEventListener("abort", () => clearTimeout(timer));
}

async function request(method, path, { token, query = {}, body, seconds = TIME_OUT_SECONDS, signal } = {}) {
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = "application/json";
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  const url = [`/v1${path}`, String(search)].filter(Boolean).join("?");
  const controller = new AbortController();
  signal?.addEventListener("abort", () => controller.abort(), { signal: controller.signal });
  underWay.add(controller);
  watchClock(controller, seconds);
  let reply, data;
  try {
    reply = await fetch(url, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal: controller.signal,
    });
    const isJson = reply.status !== 204 && reply.headers.get("Content-Type")?.includes("json");
    data = isJson ? await reply.json() : await reply.text();
    controller.signal.throwIfAborted();
  } catch {
    throw controller.signal.reason ?? new Failure(0, "The server did not answer.");
  } finally {
    underWay.delete(controller);
    controller.abort(); // stops the clock
  }
  if (!reply.ok)
    throw new Failure(reply.status, `The server says: ${data.detail ?? `error ${reply.status}`}.`);
  return data;
}

export const getAgents = async () => (await request("GET", "/agents")).ankh_morpork;
export const getRulesets = () => request("GET", "/ankh_morpork/rulesets");

const factsByRules = new Map();

/** `rules` is a ruleset's name, or what a view carries. */
export async function getFacts(rules, numPlayers) {
  const body = { rules: rules ?? "standard", num_players: numPlayers };
  const key = JSON.stringify(body);
  if (!factsByRules.has(key)) factsByRules.set(key, await request("POST", "/ankh_morpork/facts", { body }));
  return factsByRules.get(key);
}

export const createGame = (seats, rules) =>
  request("POST", "/games", { body: { game: "ankh_morpork", seats, rules } });

export function gameRoutes({ id, token }) {
  const call = (method, route, options) =>
    request(method, `/games/${encodeURIComponent(id)}${route}`, { token, ...options });
  return {
    /** With `after`, a state's tag, the reply waits for a change. */
    state: ({ after, logFrom, signal } = {}) =>
      call("GET", "", {
        query: { after, wait: after && WAIT_SECONDS, log_from: logFrom },
        seconds: TIME_OUT_SECONDS + (after ? WAIT_SECONDS : 0),
        signal,
      }),
    act: (action, decision, logFrom) =>
      call("POST", "/actions", { query: { log_from: logFrom }, body: { action, decision } }),
    hint: (decision) => call("GET", "/hint", { query: { decision }, seconds: ANALYSIS_SECONDS }),
    beliefs: async () => (await call("GET", "/beliefs")).beliefs,
    review: () => call("GET", "/review"),
    decisions: () => call("GET", "/review/decisions", { seconds: ANALYSIS_SECONDS }),
    record: () => call("GET", "/record"),
    join: (name) => call("POST", "/players", { body: { name } }),
    addSpectator: async () => (await call("POST", "/spectators")).token,
    replace: (seat, agent) => call("POST", "/replacements", { body: { seat, agent } }),
    leave: () => call("DELETE", ""),
  };
}

/** The routes of a review, for a record that the server does not keep. */
export function recordRoutes(record) {
  return {
    review: () => request("POST", "/review", { body: { record } }),
    decisions: (seat) =>
      request("POST", "/review/decisions", { body: { record, seat }, seconds: ANALYSIS_SECONDS }),
  };
}
