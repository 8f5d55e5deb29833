// Building elements. Strings always become text nodes, so no data is ever read as markup.

export const byId = (id) => document.getElementById(id);

const isShown = (value) => value !== null && value !== undefined && value !== false;

/** Replaces the node's children. Lists are flattened; null and false are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isShown));
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isShown(value)) node.setAttribute(name, name === "class" ? classNames(value) : value);
  }
  return fill(node, children);
}

const classNames = (value) => [value].flat().filter(Boolean).join(" ");

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A bar that repeats a figure given beside it in words. */
export function bar(fraction) {
  const filled = html("span");
  filled.style.width = percent(Math.min(Math.max(fraction, 0), 1));
  return html("span", { class: "bar", "aria-hidden": "true" }, filled);
}

export function button(label, onclick, attributes = {}) {
  return Object.assign(html("button", { type: "button", ...attributes }, label), { onclick });
}

/** The items with commas between them, and "and" before the last. */
export const listed = (items) =>
  items.map((item, place) => [place > 0 && (place < items.length - 1 ? ", " : " and "), item]);

/** A template literal whose values may be elements. */
export const phrase = (strings, ...values) => strings.map((text, place) => [text, values[place]]);

/** A map from each key to the items that have it, in order. */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** A whole character, however many code points it takes. */
export const initial = (text) => new Intl.Segmenter().segment(text).containing(0).segment.toUpperCase();
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const dollars = (amount) => (amount < 0 ? `−$${-amount}` : `$${amount}`);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
