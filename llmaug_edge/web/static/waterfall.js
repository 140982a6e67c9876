import { $, element } from "./common.js";
import { proposeRange, ranges } from "./ignored.js";
import { heatMap, unpack } from "./pictures.js";
import { Unreachable, call } from "./server.js";
import { frequency, shortened, width as widthText } from "./wording.js";

const AXIS_PX = 18, MOST_LETTERS = 28;
// Samples count as arriving for this long after the last. The server is gone if it takes longer than the other.
const SILENT_S = 1.5, ANSWER_MS = 4000;
// A listener draws only once it is asked to, so the first answers are empty.
const WAKING_MS = 1500;
let askedSinceMs, askedLastMs = -Infinity;

const lowHz = (live) => (live.centre_hz ?? 0) - live.rate_hz / 2;
const isFlowing = (live) => live.silent_s < SILENT_S && live.row_samples.length > 0;

function drawRanges(pen, x, height) {
  for (const range of [...ranges.ignored, ranges.proposed].filter(Boolean)) {
    const left = x(range.lower_hz), wide = Math.max(x(range.upper_hz) - left, 2);
    Object.assign(pen, { fillStyle: range === ranges.proposed ? "#ffb45455" : "#8a94a088", textAlign: "center" });
    pen.fillRect(left, 0, wide, height);
    pen.fillStyle = "#fff";
    if (range !== ranges.proposed) pen.fillText("ignored", left + wide / 2, 14);
  }
}

function drawBoxes(pen, live, x, y, { width, height, rowPx }) {
  const labelled = [];
  pen.textAlign = "left";
  for (const box of live.boxes.filter((each) => each.sample_start + each.sample_count > live.row_samples[0]).reverse()) {
    const left = x(box.freq_lower_hz) - 2, right = x(box.freq_upper_hz) + 2, top = y(box.sample_start) - 1;
    const bottom = Math.min(y(box.sample_start + box.sample_count) + rowPx + 1, height), isUnknown = box.label === "unknown";
    pen.strokeStyle = pen.fillStyle = isUnknown ? "#ffb454" : "#fff";
    pen.strokeRect(left, top, right - left, bottom - top);
    const name = (isUnknown && box.kind) || box.label, text = shortened(name, MOST_LETTERS);
    const textPx = pen.measureText(text).width, textLeft = Math.max(right + 4 + textPx < width ? right + 4 : left - 4 - textPx, 2);
    if (labelled.every(([l, r, t]) => textLeft > r || textLeft + textPx < l || Math.abs(top - t) > 26)) {
      pen.fillText(text, textLeft, Math.min(top + 9, height));
      labelled.push([textLeft, textLeft + textPx, top]);
    }
  }
}

function drawWaterfall(canvas, live) {
  const { clientWidth: width, clientHeight: fullHeight } = canvas;
  Object.assign(canvas, { live, width: width * devicePixelRatio, height: fullHeight * devicePixelRatio });
  const pen = Object.assign(canvas.getContext("2d"), { font: "12px system-ui, sans-serif" });
  pen.scale(devicePixelRatio, devicePixelRatio);

  // The newest row is at the bottom, next to the axis.
  const height = fullHeight - AXIS_PX, rowPx = height / live.capacity, rows = live.row_samples;
  const levels = unpack(live.levels), floor = levels.slice(-8 * live.bins).sort()[Math.min(levels.length, 8 * live.bins) >> 1];
  pen.drawImage(heatMap(levels, live.bins, floor - 5, floor + 50), 0, height - rows.length * rowPx, width, rows.length * rowPx);
  const x = (hz) => ((hz - lowHz(live)) / live.rate_hz) * width;
  const y = (sample) => height - rows.filter((row) => row >= sample).length * rowPx;
  drawRanges(pen, x, height);
  drawBoxes(pen, live, x, y, { width, height, rowPx });
  Object.assign(pen, { fillStyle: "#b8c2cc", textAlign: "center" });
  for (const share of width < 600 ? [0.2, 0.5, 0.8] : [0.1, 0.3, 0.5, 0.7, 0.9]) {
    pen.fillRect(share * width, height, 1, 3);
    pen.fillText(frequency(lowHz(live) + share * live.rate_hz), share * width, fullHeight - 3);
  }
}

// Dragging a mouse across the picture proposes a range to ignore.
function newView() {
  const canvas = element("canvas", { role: "img", ariaLabel: "Waterfall" });
  const hertz = (offsetX) => Math.round(lowHz(canvas.live) + (offsetX / canvas.clientWidth) * canvas.live.rate_hz);
  let startX = null;
  canvas.onpointerdown = (event) => {
    startX = event.pointerType === "mouse" && event.button === 0 ? event.offsetX : null;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX }) => {
    if (startX === null || Math.abs(offsetX - startX) < 4) return;
    ranges.proposed = { lower_hz: hertz(Math.min(startX, offsetX)), upper_hz: hertz(Math.max(startX, offsetX)) };
  };
  canvas.onpointerup = () => {
    if (startX !== null && ranges.proposed) proposeRange(String(ranges.proposed.lower_hz), String(ranges.proposed.upper_hz));
    startX = null;
  };
  return element("figure", {}, canvas, element("figcaption", { className: "empty" }));
}

// A scan has a picture for each of its latest tunings, in order of frequency.
const tunings = (live) => [live, ...(isFlowing(live) ? live.elsewhere : []).map((other) => ({ ...live, ...other, isAway: true }))].sort((a, b) => lowHz(a) - lowHz(b));

function drawViews(streams) {
  const views = Object.assign($("#waterfall"), { hidden: !streams.length }), pictures = streams.flatMap(tunings);
  while (views.children.length > pictures.length) views.lastChild.remove();
  pictures.forEach((live, index) => {
    const [canvas, caption] = (views.children[index] ?? views.appendChild(newView())).children;
    canvas.hidden = !isFlowing(live);
    const isScan = isFlowing(live) && live.elsewhere.length > 0;
    Object.assign(caption, { hidden: live.silent_s < SILENT_S && !isScan, className: isScan ? "quiet away" : "empty" });
    if (isScan) caption.textContent = live.isAway ? `left ${Math.round(live.away_s)} s ago` : "listening here now";
    else caption.textContent = `listen is running, but no samples have come from ${live.source} for ${Math.round(live.silent_s)} s. Check the flowgraph and its sink's address.`;
    if (isFlowing(live)) drawWaterfall(canvas, live);
  });
  $("#band").textContent = streams.filter(isFlowing).map((live) => `live from ${live.source}, ${widthText(live.rate_hz)} wide`).join("; ");
}

function showState(className, textContent) {
  if ($("#state").textContent !== textContent) Object.assign($("#state"), { className, textContent });
  $("#no-band").hidden = className !== "idle";
  document.body.classList.toggle("stale", className === "gone");
}

export async function drawBand() {
  if (performance.now() - askedLastMs > 2 * WAKING_MS) askedSinceMs = performance.now();
  askedLastMs = performance.now();
  try {
    const streams = await call("live", null, ANSWER_MS);
    drawViews(streams);
    if (streams.some((live) => live.silent_s >= SILENT_S)) showState("silent", "no samples are arriving");
    else if (streams.some(isFlowing)) showState("live", "live");
    else if (streams.length || performance.now() - askedSinceMs < WAKING_MS) showState("", "looking for a stream");
    else showState("idle", "listen is not running");
  } catch (error) {
    askedLastMs = -Infinity;
    drawViews([]);
    showState("gone", error instanceof Unreachable ? "the review server is gone" : "the review server refuses this page");
  }
}
