// The server's routes. Every request ends: with a reply, a failure, a time-out or a cancellation.

import { forgetRequestKey, requestKey, saveRequestKey } from "./storage.js";

const API = "v1"; // beside the page, wherever a proxy has put that
const TIME_OUT_SECONDS = 20;
const HEALTH_SECONDS = 3;
const WAIT_SECONDS = 25;
const ANALYSIS_SECONDS = 120;

const NO_ANSWER = "The server did not answer.";
const UNKNOWN = "The server does not know that request. Reload the page, in case it has changed.";
// The server's own words are for programmers, so each status has some for players.
const WORDS = {
  401: "The server no longer has this game, or your seat in it.",
  403: "Only a player of this game can do that.",
  404: UNKNOWN,
  405: UNKNOWN,
  409: "The game has moved on, so that can no longer be done.",
  413: "That is too large for the server.",
  429: "The server is too busy for that just now.",
  502: "A bot failed to move, and nothing was changed.",
  503: "The server cannot do that until its owner has mended it. Nothing was changed.",
};
const wordsFor = (status) =>
  WORDS[status] ?? (status < 500 ? "The server refused that." : "Something went wrong on the server.");
const BAD_NAME = { 422: () => "The server cannot use that name, or one of the choices." };
const BAD_RECORD = { 422: (detail) => `That record cannot be reviewed: ${detail.replace(/^record: /, "")}.` };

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

  /** Another try may help. */
  get isPassing() {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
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
    const reply = await fetch(`${API}/health`, { signal: AbortSignal.timeout(1000 * HEALTH_SECONDS) });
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

/** `words` has the caller's own for some statuses, as functions of the server's. */
async function request(method, path, options = {}) {
  const { token, key, query = {}, body, seconds = TIME_OUT_SECONDS, signal, words = {} } = options;
  const headers = {};
  if (key) headers["Idempotency-Key"] = key;
  if (token) headers.Authorization = `Bearer ${token}`;
  if (body) headers["Content-Type"] = "application/json";
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  const url = [API + path, String(search)].filter(Boolean).join("?");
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
    throw controller.signal.reason ?? new Failure(0, NO_ANSWER);
  } finally {
    underWay.delete(controller);
    controller.abort(); // stops the clock
  }
  if (reply.ok) return data;
  const { status } = reply;
  if (status >= 500 && !data.detail) throw new Failure(0, NO_ANSWER); // a proxy did, in its place
  throw new Failure(status, (data.detail && words[status]?.(data.detail)) || wordsFor(status));
}

/** Until the request of this name has been answered it keeps its key, so a repeat creates nothing twice. */
async function create(name, path, options) {
  const key = requestKey(name) ?? crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "-");
  saveRequestKey(name, key);
  try {
    const created = await request("POST", path, { ...options, key });
    forgetRequestKey(name);
    return created;
  } catch (error) {
    if (error instanceof Failure && !error.isPassing) forgetRequestKey(name);
    throw error;
  }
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

export const createGame = (body) => create("game", "/games", { body, words: BAD_NAME });

export function gameRoutes({ id, token }) {
  const path = `/games/${encodeURIComponent(id)}`;
  const call = (method, route, options) => request(method, path + route, { token, ...options });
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
    join: (name) => create(`seat/${id}`, `${path}/players`, { token, body: { name }, words: BAD_NAME }),
    /** A seat was asked for, and may or may not have been given. */
    isJoining: () => Boolean(requestKey(`seat/${id}`)),
    addSpectator: async () => (await create(`watch/${id}`, `${path}/spectators`, { token })).token,
    replace: (seat, name) => call("POST", "/replacements", { body: { seat, name } }),
    takeSeatBack: () => call("DELETE", "/replacements"),
    leave: () => call("DELETE", ""),
  };
}

/** The routes of a review, for a record that the server does not keep. */
export function recordRoutes(record) {
  return {
    review: () => request("POST", "/review", { body: { record }, words: BAD_RECORD }),
    decisions: (seat) =>
      request("POST", "/review/decisions", {
        body: { record, seat },
        seconds: ANALYSIS_SECONDS,
        words: BAD_RECORD,
      }),
  };
}
