import { $, button, drawIfChanged, element, quiet } from "./common.js";
import { ask, paragraph } from "./dialog.js";
import { act, call, complain } from "./server.js";
import { frequency, length, span, width } from "./wording.js";

// For the waterfall: the ranges in force, and one that is being considered.
export const ranges = { ignored: [], proposed: null };

export async function proposeRange(lower, upper) {
  try {
    const { hides } = (ranges.proposed = await call("ignored/preview", { lower, upper }));
    const effect = paragraph(hides.length ? `This would hide ${hides.join(", ")}.` : "No taught class has been heard there.");
    effect.className = hides.length ? "worse" : "";
    const content = [paragraph("No signal that lies mostly in this range will be reported, known or not."), effect];
    const isWanted = await ask(`Ignore ${span(ranges.proposed)}?`, content, { ignore: "Ignore this range" });
    if (isWanted && (await act("ignored", { lower, upper }))) $("#ignore").reset();
  } catch (error) {
    complain(error);
  }
  ranges.proposed = null;
}

let proposing;
$("#ignore").onsubmit = (event) => {
  event.preventDefault();
  proposing ??= proposeRange(event.target.lower.value, event.target.upper.value).finally(() => (proposing = null));
};

function drawList({ ignored, ignored_groups }) {
  const item = (path, ...text) => element("li", {}, element("div", {}, ...text), button("Remove", () => act(path)));
  const figures = (each) => (each.duration_s ? `${width(each.bandwidth_hz)} wide, ${length(each.duration_s)}, first at ${frequency(each.freq_hz)}` : "dataset frames");
  $("#ignored").replaceChildren(
    ...ignored.map((range) => item(`ignored/${range.id}/remove`, span(range))),
    ...ignored_groups.map((each) => item(`groups/${each.group}/readmit`, `Signals like group ${each.group}`, quiet(`${each.kind ?? each.modulation.toUpperCase()}, ${figures(each)}`))),
  );
}

export function drawIgnored({ ignored, ignored_groups }) {
  ranges.ignored = ignored;
  drawIfChanged(drawList, { ignored, ignored_groups });
}
