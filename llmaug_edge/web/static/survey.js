import { $ } from "./common.js";
import { ask, paragraph, settledName } from "./dialog.js";
import { act, complain } from "./server.js";

// The server draws the survey. Names that are half typed stay through a redraw.
async function redraw() {
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return complain(new Error("the survey could not be drawn again; is the review server running?"));
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html"), focused = document.activeElement;
  for (const form of document.querySelectorAll(".teach")) {
    if (form.elements.name.value) $(`.teach[data-emitter="${form.dataset.emitter}"]`, fresh)?.replaceWith(form);
  }
  for (const part of ["main", "#names", ".actions"]) $(part).replaceWith($(part, fresh));
  if (focused.isConnected) focused.focus();
}

// Whether it only looks like the class that claims it; undefined if the operator thinks better of it.
async function isDistinct(label, name, unit) {
  if (unit || ["unknown", name].includes(label)) return false;
  const question = paragraph(`If “${label}” was the wrong name, its examples that are like this emitter move to “${name}”.`);
  const choice = await ask(`This is recognised as “${label}”`, [question], { other: "It is something else", wrong: "The name was wrong" });
  return { other: true, wrong: false }[choice];
}

async function teach(form) {
  const unit = form.elements.unit.checked, name = await settledName(form.elements.name.value);
  const distinct = name ? await isDistinct(form.dataset.label, name, unit) : undefined;
  if (distinct !== undefined && (await act(`emitters/${form.dataset.emitter}/name`, { name, unit, distinct }))) form.reset();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".teach")) return;
  event.preventDefault();
  if (form.isBusy) return;
  form.isBusy = true;
  await teach(form).finally(() => (form.isBusy = false));
});
document.addEventListener("click", ({ target }) => {
  if (target.closest("#refresh")) redraw();
  if (target.closest("#undo")) act("undo", { action: Number($("#undo").dataset.action) });
});
document.addEventListener("changed", redraw);
