import { $, call, heatMap, hertz, unpack } from "./common.js";

const AXIS_PX = 18;

export async function drawWaterfall() {
  const live = await call("live");
  const canvas = $("#waterfall");
  canvas.hidden = !live;
  $("#no-band").hidden = Boolean(live);
  $("#band").textContent = live ? `live, ${hertz(live.rate_hz, 5)} wide` : "";
  if (!live) return;

  const { clientWidth: width, clientHeight: fullHeight } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: fullHeight * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#0a0a1e";
  pen.fillRect(0, 0, width, fullHeight);

  // The newest row is at the bottom, next to the axis.
  const height = fullHeight - AXIS_PX, rowPx = height / live.capacity, rows = live.row_samples;
  const levels = unpack(live.levels), floor = levels.slice(-8 * live.bins).sort()[Math.min(levels.length, 8 * live.bins) >> 1];
  pen.drawImage(heatMap(levels, live.bins, floor - 5, floor + 50), 0, height - rows.length * rowPx, width, rows.length * rowPx);

  const lowHz = (live.centre_hz ?? 0) - live.rate_hz / 2;
  const x = (hz) => ((hz - lowHz) / live.rate_hz) * width;
  const y = (sample) => height - rows.filter((row) => row >= sample).length * rowPx;
  pen.font = "12px system-ui, sans-serif";
  const labelled = [];
  for (const box of live.boxes.filter((each) => each.sample_start > rows[0]).reverse()) {
    const left = x(box.freq_lower_hz) - 2, right = x(box.freq_upper_hz) + 2, top = y(box.sample_start) - 1;
    const bottom = Math.min(y(box.sample_start + box.sample_count) + rowPx + 1, height);
    pen.strokeStyle = pen.fillStyle = box.label === "unknown" ? "#ffb454" : "#fff";
    pen.strokeRect(left, top, right - left, bottom - top);
    const textPx = pen.measureText(box.label).width, textLeft = right + 4 + textPx < width ? right + 4 : left - 4 - textPx;
    if (labelled.every(([l, r, t]) => textLeft > r || textLeft + textPx < l || Math.abs(top - t) > 26)) {
      pen.fillText(box.label, textLeft, Math.min(top + 9, height));
      labelled.push([textLeft, textLeft + textPx, top]);
    }
  }
  Object.assign(pen, { fillStyle: "#b8c2cc", textAlign: "center" });
  for (const share of width < 600 ? [0.2, 0.5, 0.8] : [0.1, 0.3, 0.5, 0.7, 0.9]) {
    pen.fillRect(share * width, height, 1, 3);
    pen.fillText(hertz(lowHz + share * live.rate_hz, 7), share * width, fullHeight - 3);
  }
}
