import { $, button, element } from "./common.js";
import { capital } from "./wording.js";

// The server did not answer at all, as opposed to refusing.
export class Unreachable extends Error {}

export async function call(path, body, waitMs = 120_000) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, result;
  try {
    response = await fetch(`/api/${path}`, { ...(body && post), signal: AbortSignal.timeout(waitMs) });
    result = await response.json();
  } catch {
    throw new Unreachable("the review server does not answer, so that may not have been done");
  }
  if (!response.ok) throw new Error(result.error);
  return result;
}

let messageTimer;
export function say(text) {
  Object.assign($("#message"), { hidden: false, textContent: capital(text) });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => ($("#message").hidden = true), 3000 + 60 * text.length);
}

// An error stays until it is closed.
export function complain({ message }) {
  if ([...$("#errors").children].some((item) => item.firstChild.textContent === capital(message))) return;
  const item = element("li", {}, element("span", {}, capital(message)), button("Close", () => item.remove()));
  $("#errors").append(item);
}

// Change something, report the outcome, and have the page redrawn. What is already under way is not asked for again.
const underWay = new Set();
export async function act(path, body = {}) {
  const key = path + JSON.stringify(body);
  if (underWay.has(key)) return false;
  underWay.add(key);
  try {
    say((await call(path, body)).done);
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    underWay.delete(key);
    document.dispatchEvent(new Event("changed"));
  }
}

// The second half of a double click or a double Enter does nothing, whichever button has the pointer or the focus by
// then. A form sees to its own.
const DOUBLE_MS = 500;
let last = { timeStamp: -Infinity };
document.addEventListener("click", (event) => {
  const { timeStamp, detail, clientX, clientY } = event, target = event.target.closest("button");
  const isAgain = detail ? Math.hypot(clientX - last.clientX, clientY - last.clientY) < 5 : target && !target.form;
  if (isAgain && (detail > 1 || timeStamp - last.timeStamp < DOUBLE_MS)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (target) last = { timeStamp, clientX, clientY };
}, true);
