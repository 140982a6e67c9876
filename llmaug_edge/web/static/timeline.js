import { $, button, drawIfChanged, element, quiet } from "./common.js";
import { act } from "./server.js";
import { ago, capital, counted } from "./wording.js";

// The event's own words send their reader to this page.
const DETAILS = { unknowns_common: "unknown signals became common; name them or ignore them below" };

// Notices that say the same are one, with the time of the latest.
function folded(notices) {
  const kinds = new Map();
  for (const notice of notices) {
    const key = JSON.stringify([notice.type, notice.cause, notice.label, notice.emitter]);
    const subject = notice.label ?? (notice.emitter && `emitter ${notice.emitter}`);
    const title = notice.type === "new_emitter" ? `New ${subject}` : capital(notice.type) + (subject ? `: ${subject}` : "");
    if (!kinds.has(key)) kinds.set(key, { title, emitter: notice.emitter, time: notice.time, detail: DETAILS[notice.cause] ?? notice.detail, numbers: [] });
    kinds.get(key).numbers.push(notice.id);
  }
  return [...kinds.values()].map((each) => ({ ...each, times: each.numbers.length > 1 ? `${each.numbers.length} times, last ` : "" }));
}

function entry({ title, emitter, time, detail, times = "" }, className, ...extras) {
  const when = element("span", { className: "quiet when", title: time, draw: () => (when.textContent = times + ago(time)) });
  return element("li", { className }, element("div", {}, element("b", {}, emitter ? element("a", { href: `/survey#emitter-${emitter}` }, title) : title), " ", when, quiet(capital(detail))), ...extras);
}

function drawAlerts(notices) {
  $("#alerts").replaceChildren(...folded(notices).map((each) => entry(each, "", button("Dismiss", () => act("notices/dismiss", { numbers: each.numbers })))));
}

function modelEntry(model) {
  const rows = model.rows_accepted + model.rows_reused;
  const facts = [counted(model.class_count, "class"), model.held_out_f1 != null && `F1 ${model.held_out_f1.toFixed(2)}`,
    rows && `${counted(rows, "row")} from ${model.llm ?? "the Gaussian sampler"}`];
  const detail = model.refused ? `refused: ${model.refused}` : `made from ${facts.filter(Boolean).join(", ")}`;
  const use = Object.assign(button("Use", () => act(`models/${model.model}/activate`)), { title: "Go back to this model, and set later examples aside" });
  const title = `Model ${model.model}${model.active ? ", active" : ""}`;
  return entry({ title, time: model.created, detail }, model.active ? "active" : "", ...(model.active ? [] : [use]));
}

function drawEntries({ notices, models }) {
  const entries = [...folded(notices).map((each) => [each.time, entry(each, "notice")]), ...models.map((each) => [each.created, modelEntry(each)])];
  $("#timeline").replaceChildren(...entries.sort(([a], [b]) => b.localeCompare(a)).map(([, item]) => item));
  $("#no-timeline").hidden = entries.length > 0;
}

export function drawTimeline({ notices, models }) {
  drawIfChanged(drawAlerts, notices.filter((notice) => notice.open));
  drawIfChanged(drawEntries, { notices, models });
  for (const when of document.querySelectorAll(".when")) when.draw();
}
