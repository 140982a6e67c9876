import { button, element } from "./common.js";

// Gives the key of the choice that was made, or "" for none. The first choice is the one that Enter in a field makes.
export function ask(title, content, choices = {}) {
  const buttons = Object.entries(choices).map(([value, textContent], index) => element("button", { value, textContent, className: index ? "" : "primary" }));
  const row = element("div", { className: "row" }, ...buttons, button(buttons.length ? "Cancel" : "Close", () => dialog.close()));
  const heading = element("h3", { tabIndex: -1 }, title);
  const dialog = element("dialog", {}, element("form", { method: "dialog" }, heading, ...content, row));
  document.body.append(dialog);
  dialog.showModal();
  // Not a button, or a double Enter would answer the question unread.
  (dialog.querySelector("input") ?? heading).focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

export const paragraph = (text) => element("p", {}, text);

// The name to use, or "" for none: one that differs from a class's only in case or spacing is probably that class.
export async function settledName(typed, except) {
  const plain = (name) => name.normalize("NFC").trim(), fold = (name) => plain(name).toLowerCase().replace(/\s+/g, " ");
  const names = [...document.querySelectorAll("#names option")].map((option) => option.value);
  const near = names.includes(plain(typed)) ? null : names.find((name) => name !== except && fold(name) === fold(typed));
  if (!near) return plain(typed);
  const choice = await ask(`There is already a class “${near}”`, [paragraph(`Is “${plain(typed)}” the same thing?`)], { same: "Yes, use that class", other: "No, make another" });
  return { same: near, other: plain(typed) }[choice] ?? "";
}
