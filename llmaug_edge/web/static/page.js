import { $, act, call, say } from "./common.js";
import { drawGroups } from "./groups.js";
import { drawSite } from "./site.js";
import { drawWaterfall } from "./waterfall.js";

let wasRetraining = false;

function drawHeader(status) {
  const job = status.retraining, model = status.model ? `model ${status.model}` : "no model yet";
  $("#summary").textContent = `${model} · ${status.classes.length} classes · ${status.examples} examples · ${status.pool_signals} signals kept`;
  Object.assign($("#undo"), { disabled: !status.last_edit, title: status.last_edit ?? "" });
  Object.assign($("#retrain"), { disabled: job.running || !status.examples, className: status.needs_retrain ? "primary" : "" });
  $("#job").hidden = !job.running;
  $("#job span").textContent = job.stage ?? "";
  if (job.total) $("#job progress").value = job.done / job.total;
  else $("#job progress").removeAttribute("value");
  if (wasRetraining && !job.running) say(job.error ?? `model ${job.model} is active`, Boolean(job.error));
  wasRetraining = job.running;
}

async function refresh() {
  const status = await call("status");
  drawHeader(status);
  drawSite(status);
  await drawGroups();
}

async function repeat(draw, pauseMs) {
  if (!document.hidden) {
    await draw().catch((error) => say(error instanceof TypeError ? "the review server does not answer" : error.message, true));
  }
  setTimeout(() => repeat(draw, pauseMs), pauseMs());
}

$("#undo").onclick = () => act("undo");
$("#retrain").onclick = () => act("retrain");
$("#ignore").onsubmit = async (event) => {
  event.preventDefault();
  if (await act("ignored", Object.fromEntries(new FormData(event.target)))) event.target.reset();
};
document.addEventListener("changed", refresh);
repeat(refresh, () => (wasRetraining ? 400 : 1500));
repeat(drawWaterfall, () => ($("#waterfall").hidden ? 700 : 250));
