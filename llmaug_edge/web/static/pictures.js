import { element } from "./common.js";
import { ask, paragraph } from "./dialog.js";
import { call } from "./server.js";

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

export async function paint(canvas, path) {
  const picture = await call(path).catch(() => null); // It may just have left the pool.
  if (picture) drawPicture(canvas, picture);
}

// One signal's spectrogram over its envelope.
export function drawPicture(canvas, picture) {
  const pen = canvas.getContext("2d"), { width, height } = canvas, split = 0.68 * height;
  pen.clearRect(0, 0, width, height);
  pen.drawImage(heatMap(unpack(picture.spectrogram), picture.columns), 0, 0, width, split);
  pen.fillStyle = "#3bc9db";
  unpack(picture.envelope).forEach((level, index, all) => {
    const bar = (level / 255) * (height - split - 6);
    pen.fillRect((index * width) / all.length, height - bar, width / all.length, bar);
  });
}

// A small picture that opens a large one, under `title` and over the lines of `facts`.
export function thumbnail(path, title, facts) {
  const small = element("canvas", { className: "picture", width: 180, height: 96 });
  paint(small, path);
  const onclick = () => {
    const large = element("canvas", { className: "picture large", width: 1440, height: 600 });
    paint(large, `${path}?large`);
    ask(title, [large, ...facts.map(paragraph)]);
  };
  return element("button", { type: "button", className: "plain thumbnail", title: "Enlarge", onclick }, small);
}
