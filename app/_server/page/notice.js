// The banners for things that went wrong, and for a long wait. Both belong to the screen that raised them.

import { Failure, isCancellation, isPreparing } from "./api.js";
import { byId } from "./dom.js";

const PATIENCE_MILLISECONDS = 700;
const PREPARING = "The server is preparing the game. On its first start, that can take a minute.";

let latest;

/** Returns a function that withdraws this notice, unless another has replaced it. */
export function notify(text, retry = null) {
  const notice = (latest = Symbol());
  byId("notice").hidden = false;
  byId("notice-text").textContent = text;
  byId("retry").hidden = !retry;
  byId("retry").onclick = () => {
    dismiss();
    retry();
  };
  byId("dismiss").onclick = dismiss;
  return () => notice === latest && dismiss();
}

export function dismiss() {
  byId("notice").hidden = true;
}

/** Runs the task. If the server fails it, `report` gets the message, and a retry if one may help. */
export async function attempt(task, report = notify) {
  try {
    await task();
  } catch (error) {
    if (error instanceof Failure) report(error.message, error.isPassing ? () => attempt(task, report) : null);
    else if (!isCancellation(error)) throw error;
  }
}

/** Awaits the reply. If that takes long, says so meanwhile, and why if the server has only just started. */
export async function patiently(reply) {
  let isWaiting = true;
  const timer = setTimeout(async () => {
    const text = (await isPreparing()) ? PREPARING : "Waiting for the server…";
    if (isWaiting) byId("waiting").textContent = text;
  }, PATIENCE_MILLISECONDS);
  try {
    return await reply;
  } finally {
    isWaiting = false;
    clearTimeout(timer);
    byId("waiting").textContent = "";
  }
}
