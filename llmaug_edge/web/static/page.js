import { drawClasses } from "./classes.js";
import { $ } from "./common.js";
import { drawGroups } from "./groups.js";
import { drawIgnored } from "./ignored.js";
import { drawMap } from "./map.js";
import { Unreachable, act, call, complain, say } from "./server.js";
import { drawTimeline } from "./timeline.js";
import { drawBand } from "./waterfall.js";
import { counted, fileName, setClock } from "./wording.js";
import "./words.js";

let job = { running: false }, latestRefresh = 0;

function drawStep(verb, step) {
  const button = Object.assign($(`#${verb}`), { disabled: !step, title: step?.description ?? "" });
  $("span", button).textContent = step?.description ?? "";
  button.onclick = () => act(verb, { action: step.action });
}

function drawJob(next) {
  $("#job").hidden = !next.running;
  $("#job span").textContent = next.stage ?? "";
  if (next.total) $("#job progress").value = next.done / next.total;
  else $("#job progress").removeAttribute("value");
  if (next.finished_count > job.finished_count && next.error) complain({ message: next.error });
  else if (next.finished_count > job.finished_count && next.model && $("#message").hidden) say(`model ${next.model} is active`);
  job = next;
}

function drawHeader(status) {
  Object.assign($("#site"), { textContent: fileName(status.site), title: status.site });
  for (const option of document.querySelectorAll(".site-option")) if (!option.textContent) option.textContent = status.site_option;
  const sizes = [counted(status.classes.length, "class"), counted(status.examples, "example"), `${counted(status.pool_signals, "signal")} kept`];
  $("#summary").textContent = [status.model ? `model ${status.model}` : "no model yet", ...sizes].join(" · ");
  drawStep("undo", status.undo);
  drawStep("redo", status.redo);
  $("#redo").hidden = !status.redo;
  Object.assign($("#retrain"), { disabled: status.retraining.running || !status.examples, className: status.needs_retrain ? "primary" : "" });
  drawJob(status.retraining);
}

// An answer that a later one has overtaken is dropped, or it would bring back what has just been changed.
async function refresh() {
  const number = ++latestRefresh, isCurrent = () => number === latestRefresh;
  try {
    const status = await call("status");
    if (!isCurrent()) return;
    setClock(status.now);
    for (const draw of [drawHeader, drawClasses, drawTimeline, drawIgnored, drawMap]) draw(status);
    await drawGroups(isCurrent);
  } catch (error) {
    if (!(error instanceof Unreachable)) complain(error); // The band's state already says that.
  }
}

async function repeat(draw, pauseMs) {
  if (!document.hidden) await draw();
  setTimeout(() => repeat(draw, pauseMs), pauseMs());
}

$("#retrain").onclick = () => act("retrain");
document.addEventListener("changed", refresh);
repeat(refresh, () => (job.running ? 400 : 1500));
repeat(drawBand, () => ($("#waterfall").hidden ? 700 : 250));
