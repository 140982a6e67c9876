import { $, act, ago, call, classColour, element, hertz } from "./common.js";

const score = (f1) => (f1 == null ? "–" : f1.toFixed(2));
const button = (textContent, onclick, className = "") => element("button", { textContent, onclick, className });

function drawClasses({ classes, before }) {
  const rows = classes.map((each, index) => {
    const earlier = before[each.name], change = typeof earlier === "number" ? (each.held_out_f1 ?? earlier) - earlier : 0;
    const dot = element("span", {}, "● ");
    dot.style.color = classColour(index);
    const rename = () => {
      const new_name = prompt("New name. The name of another class merges the two.", each.name);
      if (new_name && new_name !== each.name) act("rename", { name: each.name, new_name });
    };
    return element("tr", {},
      element("td", {}, dot, Object.assign(button(each.name, rename, "plain"), { title: "Rename or merge" })),
      element("td", {}, each.examples),
      element("td", { className: change > 0.005 ? "better" : change < -0.005 ? "worse" : "" },
        `${score(typeof earlier === "number" ? earlier : null)} → ${score(each.held_out_f1)}`),
      element("td", { className: "quiet" }, each.last_heard ? ago(each.last_heard) : "–"));
  });
  const head = element("tr", {}, ...["Name", "Examples", "F1", "Heard"].map((title) => element("th", {}, title)));
  $("#classes").replaceChildren(...(rows.length ? [head, ...rows] : []));
  $("#no-classes").hidden = rows.length > 0;
  $("#names").replaceChildren(...classes.map((each) => element("option", { value: each.name })));
}

function entry(time, className, title, detail, ...extras) {
  const text = element("div", {}, element("b", {}, title), " ", element("span", { className: "quiet", title: time }, ago(time)),
    element("div", { className: "quiet" }, detail));
  return { time, item: element("li", { className }, text, ...extras) };
}

function drawTimeline({ notices, models }) {
  const entries = [
    ...notices.map((n) => entry(n.time, "notice", (n.type === "drift" ? "Drift" : "Silence") + (n.label ? `: ${n.label}` : ""), n.detail)),
    ...models.map((m) => entry(m.created, m.active ? "active" : "", `Model ${m.model}${m.active ? ", active" : ""}`,
      m.refused ? `refused: ${m.refused}`
        : `${m.class_count} classes, F1 ${score(m.held_out_f1)}, ${m.rows_accepted + m.rows_reused} rows from ${m.llm ?? m.augmenter}`,
      ...(m.active ? [] : [button("Use", () => act(`models/${m.model}/activate`))]))),
  ].sort((a, b) => b.time.localeCompare(a.time));
  $("#timeline").replaceChildren(...entries.map(({ item }) => item));
  $("#no-timeline").hidden = entries.length > 0;
}

function drawIgnored({ ignored }) {
  $("#ignored").replaceChildren(...ignored.map((range) => element("li", {},
    `${hertz(range.lower_hz, 7)} to ${hertz(range.upper_hz, 7)}`, button("Remove", () => act(`ignored/${range.id}/remove`)))));
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS($("#map").namespaceURI, tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

async function drawMap({ classes }) {
  const points = await call("map");
  const scale = (key, from, to) => {
    const values = points.map((point) => point[key]), low = Math.min(...values), span = Math.max(...values) - low || 1;
    return (point) => from + ((point[key] - low) / span) * (to - from);
  };
  const x = scale("x", 14, 346), y = scale("y", 228, 22), labels = [];
  $("#map").replaceChildren(...classes.flatMap(({ name }, index) => {
    const own = points.filter((point) => point.name === name);
    const shapes = own.map((point) => shape("circle", { cx: x(point), cy: y(point), r: 3.2, stroke: "currentColor", fill: point.synthetic ? "none" : "currentColor" }));
    if (own.length && classes.length <= 16) {
      const left = x(own[0]);
      let top = Math.min(...own.slice(0, 3).map(y)) - 10;
      while (labels.some(([l, t]) => Math.abs(l - left) < 90 && Math.abs(t - top) < 12)) top += y(own[0]) < 120 ? 12 : -12;
      labels.push([left, top]);
      shapes.push(shape("text", { x: left, y: top, fill: "currentColor", "text-anchor": left > 180 ? "end" : "start" }, name));
    }
    for (const each of shapes) each.style.color = classColour(index);
    return shapes;
  }));
  $("#map-section").hidden = !points.length;
}

// Each part is drawn again only when its data, or the minute, has changed: redrawing takes the focus away.
const drawn = new Map();
function drawIfChanged(draw, status, ...data) {
  const key = JSON.stringify(data);
  if (drawn.get(draw) !== key) draw(status);
  drawn.set(draw, key);
}

export function drawSite(status) {
  const minute = Math.floor(Date.now() / 60000), sizes = status.classes.map((each) => [each.name, each.examples]);
  const scores = status.classes.map((each) => [each.held_out_f1, each.last_heard && ago(each.last_heard)]);
  drawIfChanged(drawClasses, status, sizes, scores, status.before);
  drawIfChanged(drawTimeline, status, status.notices, status.models, minute);
  drawIfChanged(drawIgnored, status, status.ignored);
  drawIfChanged(drawMap, status, sizes, status.model);
}
