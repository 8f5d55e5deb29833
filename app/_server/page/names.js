// The names of the person and of the bots.

import { initial } from "./dom.js";
import { saveSettings, settings } from "./storage.js";

const MAX_LENGTH = 40; // as the server counts: in code points
const USUAL = "Visitor";
const BOTS = ["Barrow", "Cobble", "Dray", "Ferry"];

export function offerName(input) {
  input.value ||= settings().name ?? "";
  input.oninput = () => input.setCustomValidity("");
}

export function refuseName(input) {
  input.setCustomValidity("Somebody at this table has that name.");
  input.reportValidity();
}

/** The name in the field, which is then remembered. Null, with the reason shown, if it will not do. */
export function takeName(input, taken = []) {
  const typed = input.value.normalize().trim().replace(/\s+/g, " ");
  const name = typed || USUAL;
  if ([...name].length > MAX_LENGTH)
    input.setCustomValidity(`A name may have up to ${MAX_LENGTH} characters.`);
  if (taken.some((other) => other.toLowerCase() === name.toLowerCase())) refuseName(input);
  if (!input.reportValidity()) return null;
  saveSettings({ name: typed });
  return name;
}

/** A bot's pieces bear its initial, so none shares that of a name that is taken. */
export const botNames = (taken) => BOTS.filter((name) => !taken.map(initial).includes(initial(name)));
