// The banners for things that went wrong, and for a long wait.

import { Failure, isWarm } from "./api.js";
import { byId } from "./dom.js";

const PATIENCE_MILLISECONDS = 700;
const PREPARING = "The server is preparing the game. On its first start, that can take a minute.";

export function notify(text, retry = null) {
  byId("notice").hidden = false;
  byId("notice-text").textContent = text;
  byId("retry").hidden = !retry;
  byId("retry").onclick = () => {
    dismiss();
    retry();
  };
  byId("dismiss").onclick = dismiss;
}

export function dismiss() {
  byId("notice").hidden = true;
}

/** Runs the task. If the server fails it, says so, and offers `retry`: by default, the task again. */
export async function attempt(task, retry = () => attempt(task)) {
  try {
    await task();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    notify(error.message, retry);
  }
}

/** Awaits the reply. If that takes long and the server has only just started, says so meanwhile. */
export async function patiently(reply) {
  let isWaiting = true;
  const timer = setTimeout(async () => {
    const isPreparing = !(await isWarm().catch(() => true));
    if (isWaiting) byId("waiting").textContent = isPreparing ? PREPARING : "Waiting for the server…";
  }, PATIENCE_MILLISECONDS);
  try {
    return await reply;
  } finally {
    isWaiting = false;
    clearTimeout(timer);
    byId("waiting").textContent = "";
  }
}
