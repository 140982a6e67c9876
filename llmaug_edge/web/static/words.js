import { $, element } from "./common.js";
import { settledName } from "./dialog.js";
import { drawPicture } from "./pictures.js";
import { act, call, complain } from "./server.js";
import { counted, frequency } from "./wording.js";

const READING_MS = 600_000, MOST_OFFERED = 3;
const words = $("#words"), form = $("#draft");

function offer({ group, heard, freq_hz }) {
  const tick = element("input", { type: "checkbox", value: group });
  return element("label", {}, tick, ` Unknown group ${group} fits: heard ${counted(heard, "time")} at ${frequency(freq_hz)}. Teach it too.`);
}

function show({ recipe, blank, unused, groups, picture }) {
  form.recipe.value = recipe;
  form.recipe.rows = recipe.split("\n").length;
  drawPicture(Object.assign($("canvas", form), { hidden: false }), picture);
  $("#draft-notes").replaceChildren(
    ...[["Left blank, and so varied", blank], ["Figures of the text that it does not use", unused]]
      .filter(([, list]) => list.length).map(([title, list]) => element("p", { className: "quiet" }, `${title}: ${list.join(", ")}`)),
    ...groups.slice(0, MOST_OFFERED).map(offer),
  );
}

// One request at a time, whichever button made it.
let isBusy = false;
async function busy(doing, work) {
  if (isBusy) return;
  [isBusy, $("#words-state").textContent] = [true, doing];
  await work().catch(complain);
  [isBusy, $("#words-state").textContent] = [false, ""];
}

words.onsubmit = (event) => {
  event.preventDefault();
  busy("Reading…", async () => show(await call("drafts/text", { text: words.text.value }, READING_MS)));
};

$("#draft-check").onclick = () => busy("Rendering…", async () => show(await call("drafts/recipe", { recipe: form.recipe.value })));

form.onsubmit = (event) => {
  event.preventDefault();
  busy("Teaching…", async () => {
    const name = await settledName(form.elements.name.value);
    if (!name || !(await act("drafts/teach", { name, recipe: form.recipe.value }))) return;
    for (const { value } of form.querySelectorAll("input:checked")) await act(`groups/${value}/name`, { name, leave_out: [], unit: false, distinct: false });
    for (const each of [words, form]) each.reset();
    $("canvas", form).hidden = true;
    $("#draft-notes").replaceChildren();
  });
};
