import { $, act, ago, call, element, heatMap, hertz, say, unpack } from "./common.js";

const PAGE = 12;
let count = PAGE;

async function paint(canvas, signalId) {
  const picture = await call(`signals/${signalId}`).catch(() => null); // It may just have left the pool.
  if (!picture) return;
  const pen = canvas.getContext("2d"), { width, height } = canvas, split = 0.68 * height;
  pen.clearRect(0, 0, width, height);
  pen.drawImage(heatMap(unpack(picture.spectrogram), picture.columns), 0, 0, width, split);
  pen.fillStyle = "#3bc9db";
  unpack(picture.envelope).forEach((level, index, all) => {
    const bar = (level / 255) * (height - split - 6);
    pen.fillRect((index * width) / all.length, height - bar, width / all.length, bar);
  });
}

async function showMembers(card) {
  const members = await call(`groups/${card.group.group}`);
  $(".members", card).replaceChildren(...members.map((member) => {
    const canvas = element("canvas", { className: "picture", width: 180, height: 96 });
    paint(canvas, member.id);
    const keep = element("input", { type: "checkbox", checked: true, value: member.id });
    return element("label", { className: "quiet" }, canvas, keep, `${Math.round(member.snr_db)} dB`);
  }));
}

async function teach(card, name) {
  const boxes = [...card.querySelectorAll(".members input")], ids = (chosen) => chosen.map((box) => Number(box.value));
  const shown = boxes.length ? ids(boxes) : (await call(`groups/${card.group.group}`)).map((member) => member.id);
  const leave_out = ids(boxes.filter((box) => !box.checked));
  if (await act(`groups/${card.group.group}/name`, { name, shown, leave_out })) {
    const next = card.nextElementSibling;
    card.remove();
    if (next) $("input", next).focus();
  }
}

function newCard() {
  const card = $("#group").content.firstElementChild.cloneNode(true), complain = (error) => say(error.message, true);
  $("form", card).onsubmit = (event) => {
    event.preventDefault();
    teach(card, $("input", card).value).catch(complain);
  };
  $(".ignore", card).onclick = () => {
    const { freq_hz, bandwidth_hz } = card.group;
    act("ignored", { lower: String(freq_hz - bandwidth_hz), upper: String(freq_hz + bandwidth_hz) });
    document.activeElement.blur();
  };
  $("details", card).ontoggle = ({ target }) => {
    if (target.open && !$(".members input", card)) showMembers(card).catch(complain);
  };
  return card;
}

function update(card, group) {
  if (card.group?.newest_signal !== group.newest_signal) paint($("canvas", card), group.newest_signal);
  card.group = group;
  const isFrame = !group.duration_s, place = isFrame ? "dataset frames" : hertz(group.freq_hz, 7);
  $("h3", card).textContent = `${group.label === "unknown" ? group.modulation.toUpperCase() : group.label} · ${place}`;
  const size = isFrame ? [] : [`${hertz(group.bandwidth_hz)} wide`, `${Number((group.duration_s * 1000).toPrecision(3))} ms`];
  $(".facts", card).textContent = [...size, `${Math.round(group.snr_db)} dB`, `heard ${group.heard}×`, ago(group.last_heard)].join(" · ");
  $("summary", card).textContent = `${group.kept} kept; open to leave out strays`;
  $(".ignore", card).hidden = isFrame;
}

const isInUse = (card) => card.contains(document.activeElement) || $("input", card).value || $("details", card).open;

// Cards are updated in place, and none moves while the operator is at work on one.
function fill(list, groups) {
  const cards = new Map([...list.children].map((card) => [card.group.group, card])), isStill = [...cards.values()].some(isInUse);
  groups.forEach((group, index) => {
    const card = cards.get(group.group) ?? newCard(), isNew = !cards.delete(group.group);
    update(card, group);
    if (isStill ? isNew : list.children[index] !== card) list.insertBefore(card, isStill ? null : list.children[index]);
  });
  for (const card of cards.values()) if (!isInUse(card)) card.remove();
}

export async function drawGroups() {
  const { unknown, known, more } = await call(`groups?count=${count}`);
  fill($("#unknown"), unknown);
  fill($("#known"), known);
  $("#no-unknown").hidden = $("#unknown").children.length > 0;
  $("#recognised").hidden = !$("#known").children.length;
  $("#more").hidden = !more;
}

$("#more").onclick = () => {
  count += 2 * PAGE;
  drawGroups();
};

document.addEventListener("keydown", (event) => {
  const fields = [...document.querySelectorAll(".group input[name]")], here = fields.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isTyping = document.activeElement.tagName === "INPUT";
  const target = event.key === "/" && !isTyping ? fields[0] : step && here >= 0 && !fields[here].value && fields[here + step];
  if (target) {
    event.preventDefault();
    target.focus();
  }
});
