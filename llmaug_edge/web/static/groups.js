import { $, element, quiet } from "./common.js";
import { settledName } from "./dialog.js";
import { paint, thumbnail } from "./pictures.js";
import { act, call, complain } from "./server.js";
import { ago, counted, fileName, frequency, length, width } from "./wording.js";

const PAGE = 12;
const cards = new Map();
let count = PAGE, lastOpened;

const field = (card) => $("input[name]", card);
const isOpen = (card) => $("details", card).open;
const isInUse = (card) => card.contains(document.activeElement) || field(card).value || isOpen(card);

function newMember(member) {
  const isFrame = "frame" in member, middle = frequency((member.freq_lower_hz + member.freq_upper_hz) / 2);
  const place = isFrame ? `frame ${member.frame}` : middle, level = `${Math.round(member.snr_db)}\u00a0dB`;
  const when = member.time ? new Date(member.time).toLocaleString([], { dateStyle: "short", timeStyle: "medium" })
    : member.start_s == null ? `sample ${member.sample_start}` : `at ${member.start_s.toFixed(2)} s`;
  const size = isFrame ? [] : [`${width(member.freq_upper_hz - member.freq_lower_hz)} wide`, length(member.duration_s)];
  const facts = [[place, ...size, level, member.modulation, member.code].filter(Boolean).join(" · "), `${member.source}, ${when}`];
  const keep = element("input", { type: "checkbox", checked: true, value: member.id });
  return element("div", { className: "member", memberId: member.id },
    thumbnail(`signals/${member.id}`, `Signal ${member.id}`, facts),
    element("label", {}, keep, place),
    ...(member.code ? [Object.assign(quiet(member.code), { className: "quiet clip", title: member.code })] : []),
    quiet(`${when} · ${level}`), Object.assign(quiet(fileName(member.source)), { className: "quiet clip", title: member.source }));
}

// Newcomers go last, so that nothing moves under the pointer, and ticks stay as they are.
async function drawMembers(card) {
  const members = await call(`groups/${card.group.group}`).catch(() => null); // It may just have been named.
  if (!members) return;
  const list = $(".members", card), shown = new Map([...list.children].map((each) => [each.memberId, each]));
  for (const member of members.reverse()) if (!shown.delete(member.id)) list.append(newMember(member));
  for (const gone of shown.values()) gone.remove();
  summarise(card);
}

function summarise(card) {
  const boxes = [...card.querySelectorAll(".members input")], ticked = boxes.filter((box) => box.checked).length;
  $("summary", card).textContent = boxes.length && (isOpen(card) || ticked < boxes.length)
    ? `${boxes.length} kept; Teach takes the ${ticked} ticked, and leaves the rest`
    : `${card.group.kept} kept; open to leave out strays`;
}

function remove(card) {
  cards.delete(card.group.group);
  card.remove();
}

async function teach(card) {
  const name = field(card).value.trim() && (await settledName(field(card).value));
  const leave_out = [...card.querySelectorAll(".members input:not(:checked)")].map((box) => Number(box.value));
  const choices = { unit: $(".unit input", card).checked, distinct: $(".distinct input", card).checked };
  if (name && (await act(`groups/${card.group.group}/name`, { name, leave_out, ...choices }))) {
    if (card.nextElementSibling) field(card.nextElementSibling).focus();
    remove(card);
  }
}

function newCard() {
  const card = $("#group").content.firstElementChild.cloneNode(true);
  $("form", card).onsubmit = (event) => {
    event.preventDefault();
    card.teaching ??= teach(card).catch(complain).finally(() => (card.teaching = null));
  };
  $(".ignore", card).onclick = async () => (await act(`groups/${card.group.group}/ignore`)) && remove(card);
  $(".suggestion", card).onclick = () => Object.assign(field(card), { value: card.group.kind }).focus();
  $(".members", card).onchange = () => summarise(card);
  $("details", card).ontoggle = () => (isOpen(card) ? drawMembers((lastOpened = card)) : summarise(card));
  return card;
}

function update(card, group) {
  if (card.group?.newest_signal !== group.newest_signal) paint($("canvas", card), `signals/${group.newest_signal}`);
  card.group = group;
  const isFrame = !group.duration_s, isUnknown = group.label === "unknown";
  const what = isUnknown ? group.kind ?? group.modulation.toUpperCase() : group.label;
  Object.assign($("h3", card), { textContent: `${what} · ${isFrame ? "dataset frames" : frequency(group.freq_hz)}`, title: what });
  const size = isFrame ? [] : [`${width(group.bandwidth_hz)} wide`, length(group.duration_s)];
  $(".facts", card).textContent = [...size, `${Math.round(group.snr_db)} dB`, `heard ${group.heard}×`, ago(group.last_heard)].join(" · ");
  Object.assign($(".origin", card), { textContent: `Group ${group.group}, from ${fileName(group.source)}`, title: group.source });
  Object.assign($(".suggestion", card), { hidden: !group.kind || !isUnknown, textContent: `Call it “${group.kind}”` });
  $(".ignore", card).hidden = !isUnknown;
  $(".distinct", card).hidden = isUnknown;
  $(".unit", card).hidden = !group.code;
  return isOpen(card) || $(".member", card) ? drawMembers(card) : summarise(card);
}

// Cards are updated in place, and none moves while the operator is at work on one or points at it.
function fill(list, groups) {
  const isStill = list.matches(":hover") || [...list.children].some(isInUse);
  return groups.map((group, index) => {
    const card = cards.get(group.group) ?? cards.set(group.group, newCard()).get(group.group);
    if (isStill ? card.parentNode !== list : list.children[index] !== card) list.insertBefore(card, isStill ? null : list.children[index]);
    return update(card, group);
  });
}

// `isCurrent` says whether the answer is still the latest.
export async function drawGroups(isCurrent) {
  const held = [...cards].filter(([, card]) => isInUse(card)).map(([number]) => `&hold=${number}`).join("");
  const { lists, more, scrap_count } = await call(`groups?count=${count}${held}`);
  if (!isCurrent()) return;
  const listed = new Set(Object.values(lists).flat().map((group) => group.group));
  for (const [number, card] of cards) if (!listed.has(number)) remove(card);
  const updates = Object.entries(lists).flatMap(([name, groups]) => fill($(`#${name}`), groups));
  $("#no-unknown").hidden = lists.unknown.length + scrap_count > 0;
  $("#scrap-section").hidden = !scrap_count;
  $("#scrap-section > summary").textContent = counted(scrap_count, "one-off scrap");
  $("#recognised").hidden = !lists.known.length;
  $("#more").hidden = !more;
  await Promise.all(updates);
}

$("#more").onclick = () => {
  count += 2 * PAGE;
  document.dispatchEvent(new Event("changed"));
};

// The card that the operator is at, else the one opened last, else the first on the screen.
function likeliestCard(shown) {
  const isOnScreen = (card) => card.getBoundingClientRect().bottom > 120 && card.getBoundingClientRect().top < innerHeight;
  const opened = shown.includes(lastOpened) && isOpen(lastOpened) && isOnScreen(lastOpened) ? lastOpened : null;
  return document.activeElement.closest(".group") ?? opened ?? shown.find(isOnScreen) ?? shown[0];
}

document.addEventListener("keydown", (event) => {
  const shown = [...document.querySelectorAll(".group")].filter((card) => !card.closest("details:not([open])"));
  const here = shown.findIndex((card) => field(card) === document.activeElement), step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isTyping = document.activeElement.matches("textarea, input:not([type=checkbox])") || $("dialog");
  const card = event.key === "/" && !isTyping ? likeliestCard(shown) : step && here >= 0 && !field(shown[here]).value && shown[here + step];
  if (card) {
    event.preventDefault();
    field(card).focus();
  }
});
