import { $, button, classColour, drawIfChanged, element, quiet } from "./common.js";
import { ask, paragraph, settledName } from "./dialog.js";
import { thumbnail } from "./pictures.js";
import { act } from "./server.js";
import { ago, capital, counted, fileName, frequency, rounded } from "./wording.js";

async function editClass(name) {
  const field = element("input", { value: name, maxLength: 200, ariaLabel: "New name", autocomplete: "off" });
  field.setAttribute("list", "names");
  const hint = paragraph("The name of another class merges the two. Undo reverses any of this.");
  const choice = await ask(name, [field, hint], { rename: "Rename", forget: "Remove class" });
  if (choice === "forget") act("forget", { name });
  const new_name = choice === "rename" && (await settledName(field.value, name));
  if (new_name && new_name !== name) act("rename", { name, new_name });
}

function standing({ examples, rendered, waiting, unit, held_out_f1 }, earlierF1) {
  const hasMoved = held_out_f1 != null && earlierF1 != null && Math.abs(held_out_f1 - earlierF1) > 0.005;
  const f1 = held_out_f1 != null && `F1\u00a0${hasMoved ? `${earlierF1.toFixed(2)} → ` : ""}${held_out_f1.toFixed(2)}`;
  return [counted(examples, "example"), rendered && `${rendered} rendered`, waiting && `${waiting} to retrain`, unit && "one unit", f1].filter(Boolean).join(" · ");
}

// The rows stay, so that a click is not lost when a count changes.
function drawRows(names) {
  const rows = names.map((name, index) => {
    const opener = Object.assign(button(name, () => editClass(name), "plain name"), { title: name });
    opener.style.borderColor = classColour(index);
    const cells = [element("td", {}, opener, quiet()), element("td"), element("td", {}, element("div"), quiet()), element("td")];
    return element("tr", {}, ...cells);
  });
  const head = element("tr", {}, ...["Name", "Frequency", "Heard", "Per hour"].map((title) => element("th", {}, title)));
  $("#classes").replaceChildren(...(rows.length ? [head, ...rows] : []));
  $("#no-classes").hidden = rows.length > 0;
  $("#names").replaceChildren(...names.map((value) => element("option", { value })));
}

function fillRow({ cells }, each, earlierF1) {
  cells[0].lastChild.textContent = standing(each, earlierF1);
  cells[1].textContent = each.freq_hz == null ? "–" : frequency(each.freq_hz);
  cells[2].firstChild.textContent = each.heard.toLocaleString("en");
  cells[2].lastChild.textContent = each.last_heard ? ago(each.last_heard) : "";
  cells[3].textContent = each.heard ? rounded(each.heard_per_hour ?? 0).toLocaleString("en") : "–";
}

function drawDoubts(classes) {
  const items = classes.flatMap(({ name, warnings, strays }) => [
    ...warnings.map((warning) => element("li", {}, element("div", {}, element("b", {}, name), quiet(capital(warning))))),
    ...strays.map(({ id, source }) => element("li", { className: "stray" },
      thumbnail(`examples/${id}`, `Example ${id} of ${name}`, [source]),
      element("div", {}, element("b", {}, name), quiet(`Example ${id}, from ${fileName(source)}, is unlike the others, and is not in use.`)),
      element("div", { className: "row" }, button("It belongs", () => act(`examples/${id}/confirm`)), button("Remove it", () => act(`examples/${id}/forget`))))),
  ]);
  $("#doubts").replaceChildren(...items);
  $("#doubt-section").hidden = !items.length;
}

function drawSetAside(entries) {
  $("#set-aside").replaceChildren(...entries.map(({ name, examples }) => element("li", {},
    element("div", {}, element("b", {}, name), quiet(counted(examples, "example"))),
    button("Restore", () => act("restore", { name, discard: false })), button("Discard", () => act("restore", { name, discard: true })))));
  $("#aside-section").hidden = !entries.length;
}

export function drawClasses({ classes, before, set_aside }) {
  drawIfChanged(drawRows, classes.map((each) => each.name));
  const earlier = new Map(Object.entries(before));
  classes.forEach((each, index) => fillRow($("#classes").rows[index + 1], each, earlier.get(each.name)));
  drawIfChanged(drawDoubts, classes.map(({ name, warnings, strays }) => ({ name, warnings, strays })));
  drawIfChanged(drawSetAside, set_aside);
}
