export const $ = (selector, root = document) => root.querySelector(selector);

// Children are appended as nodes or text, never parsed, so class names stay text.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body ? post : {});
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

let messageTimer;
export function say(text, isError = false) {
  const box = $("#message");
  Object.assign(box, { hidden: false, className: isError ? "error" : "" });
  box.textContent = text[0].toUpperCase() + text.slice(1);
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (box.hidden = true), isError ? 9000 : 4000);
}

// Change something, report the outcome, and have the page redrawn.
export async function act(path, body = {}) {
  try {
    say((await call(path, body)).done);
    document.dispatchEvent(new Event("changed"));
    return true;
  } catch (error) {
    say(error.message, true);
    return false;
  }
}

export function hertz(value, digits = 3) {
  const [scale, unit] = [[1e9, "GHz"], [1e6, "MHz"], [1e3, "kHz"]].find(([s]) => Math.abs(value) >= s) ?? [1, "Hz"];
  return `${Number((value / scale).toPrecision(digits))} ${unit}`;
}

export function ago(isoTime) {
  const seconds = Math.max(0, (Date.now() - Date.parse(isoTime)) / 1000);
  const [scale, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([s]) => seconds >= s) ?? [];
  return scale ? `${Math.floor(seconds / scale)} ${unit} ago` : "just now";
}

// Golden-angle steps keep the hues of neighbours in the list apart.
export const classColour = (index) => `hsl(${(190 + 137.5 * index) % 360} 65% var(--class-lightness))`;

export const unpack = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

const HEAT = [[10, 10, 30], [45, 25, 110], [30, 125, 150], [110, 205, 110], [255, 245, 150]];

// A canvas of `levels`, which run from `low` (dark) to `high` (bright).
export function heatMap(levels, columns, low = 0, high = 255) {
  const image = new ImageData(columns, levels.length / columns);
  const palette = Array.from({ length: 256 }, (_, level) => {
    const place = Math.min(Math.max((level - low) / (high - low), 0), 0.999) * (HEAT.length - 1);
    const [from, to] = HEAT.slice(Math.floor(place));
    return [...from.map((value, i) => value + (to[i] - value) * (place % 1)), 255];
  });
  levels.forEach((level, index) => image.data.set(palette[level], 4 * index));
  const canvas = element("canvas", { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
