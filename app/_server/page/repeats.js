// One gesture does one thing. The second click of a double click, or a held key, would land on whatever the
// first has put there. Controls inside `data-repeats`, such as a stepper's, are meant to be pressed so.

const ECHO_MILLISECONDS = 800;
const ECHO_PIXELS = 30;

let confirmation = null; // the latest tap that confirmed or cancelled a move

/** A browser counts only quick taps as repeats. This is a slower one, on the spot of a confirmation. */
export function isEcho({ timeStamp, clientX, clientY }) {
  if (!confirmation || timeStamp - confirmation.timeStamp > ECHO_MILLISECONDS) return false;
  return Math.hypot(clientX - confirmation.clientX, clientY - confirmation.clientY) < ECHO_PIXELS;
}

const isExempt = (target) => target.closest("[data-repeats], label, input, select");

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreRepeats() {
  let first = null;
  const onClick = (event) => {
    if (event.pointerType === "touch" && event.target.closest("#selection button")) confirmation = event;
    if (event.detail <= 1) first = event.target;
    else if (!isExempt(event.target) || !first || !isExempt(first)) swallow(event);
  };
  const onKey = (event) => {
    const isPress =
      event.key === "Enter" || (event.key === " " && event.target.closest("button, [role=button]"));
    if (event.repeat && isPress && !event.target.closest("[data-repeats]")) swallow(event);
  };
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
