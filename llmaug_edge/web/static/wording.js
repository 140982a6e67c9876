export const capital = (text) => text[0].toUpperCase() + text.slice(1).replace(/`([a-z -]+)`/g, "“$1”");
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const rounded = (value, digits = 3) => Number(value.toPrecision(digits));
export const fileName = (source) => (source.includes("://") ? source : source === "-" ? "standard input" : source.split(/[\\/]/).pop());

export function width(hertz) {
  const [scale, unit] = [[1e6, "MHz"], [1e3, "kHz"]].find(([least]) => hertz >= least) ?? [1, "Hz"];
  return `${rounded(hertz / scale)} ${unit}`;
}

// To 100 Hz, which is finer than a receiver's tuning. Without a centre, a frequency is an offset.
export function frequency(hertz) {
  return Math.abs(hertz) >= 1e6 ? `${Number((hertz / 1e6).toFixed(4))}\u00a0MHz` : `${Number((hertz / 1e3).toFixed(1))}\u00a0kHz`;
}

export const span = ({ lower_hz, upper_hz }) => `${frequency(lower_hz)} to ${frequency(upper_hz)}`;
export const length = (seconds) => (seconds >= 1 ? `${rounded(seconds)} s` : `${rounded(seconds * 1000)} ms`);

// Times are the sensor's, and this device's clock may differ.
let clockAheadMs = 0;
export const setClock = (isoTime) => (clockAheadMs = Date.now() - Date.parse(isoTime));

export function ago(isoTime) {
  const seconds = (Date.now() - clockAheadMs - Date.parse(isoTime)) / 1000;
  const [scale, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([least]) => seconds >= least) ?? [];
  return scale ? `${Math.floor(seconds / scale)} ${unit} ago` : seconds >= 10 ? `${10 * Math.floor(seconds / 10)} s ago` : "just now";
}
