export const $ = (selector, root = document) => root.querySelector(selector);

// Children are appended as nodes or text, never parsed, so class names stay text.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (textContent, onclick, className = "") => element("button", { type: "button", textContent, onclick, className });
export const quiet = (...children) => element("div", { className: "quiet" }, ...children);

// Golden-angle steps keep the hues of neighbours in the list apart.
export const classColour = (index) => `hsl(${(190 + 137.5 * index) % 360} 65% var(--class-lightness))`;

// Redrawing takes the focus away, so a part is drawn again only when its data has changed.
const drawn = new Map();
export function drawIfChanged(draw, data) {
  const key = JSON.stringify(data);
  if (drawn.get(draw) !== key) draw(data);
  drawn.set(draw, key);
}
