// The banner for things that went wrong.

import { Failure } from "./api.js";
import { byId } from "./dom.js";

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
