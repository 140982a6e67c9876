import { $, classColour, drawIfChanged } from "./common.js";
import { call } from "./server.js";
import { shortened } from "./wording.js";

const MOST_LETTERS = 24;

function shape(tag, attributes, text = "") {
  const made = document.createElementNS($("#map").namespaceURI, tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

async function drawPoints({ classes }) {
  const points = await call("map").catch(() => []);
  const scale = (key, from, to) => {
    const values = points.map((point) => point[key]), low = Math.min(...values), span = Math.max(...values) - low || 1;
    return (point) => from + ((point[key] - low) / span) * (to - from);
  };
  const x = scale("x", 14, 346), y = scale("y", 228, 22), labels = [];
  $("#map").replaceChildren(...classes.flatMap(({ name }, index) => {
    const own = points.filter((point) => point.name === name);
    const shapes = own.map((point) => shape("circle", { cx: x(point), cy: y(point), r: 3.2, stroke: "currentColor", fill: point.synthetic ? "none" : "currentColor" }));
    if (own.length && classes.length <= 16) {
      const left = x(own[0]), text = shortened(name, MOST_LETTERS);
      let top = Math.min(...own.slice(0, 3).map(y)) - 10;
      while (labels.some(([l, t]) => Math.abs(l - left) < 90 && Math.abs(t - top) < 12)) top += y(own[0]) < 120 ? 12 : -12;
      labels.push([left, top]);
      shapes.push(shape("text", { x: left, y: top, fill: "currentColor", "text-anchor": left > 180 ? "end" : "start" }, text));
    }
    for (const each of shapes) each.style.color = classColour(index);
    return shapes;
  }));
  $("#map-section").hidden = !points.length;
}

export function drawMap({ classes, model }) {
  drawIfChanged(drawPoints, { model, classes: classes.map(({ name, examples, waiting }) => ({ name, examples, waiting })) });
}
