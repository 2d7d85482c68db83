// Charts as SVG, built node by node. Numbers here only place pixels: every label comes in words.

import { element, fill } from "../shared/dom.js";

const WIDTH = 300;
const HEIGHT = 100;
const MARGIN = 4;
const COLOURS = 6;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// `parts` are {label, bps, share}. The list beside the ring is its text alternative.
export function ring(parts) {
  let start = 0;
  const colour = (index) => `series-${Math.min(index, COLOURS - 1)}`;
  const arcs = parts.map(({ bps }, index) => {
    const length = Math.max(bps - (parts.length > 1 ? 70 : 0), 10);
    const dashes = { "stroke-dasharray": `${length} 10000`, "stroke-dashoffset": -start };
    start += bps;
    return shape("circle", { class: colour(index), cx: 50, cy: 50, r: 40, pathLength: 10_000, ...dashes });
  });
  const legend = parts.map(({ label, share }, index) =>
    element("li", { class: colour(index) }, element("span", {}, label), element("b", {}, share)),
  );
  return element(
    "div",
    { class: "ring" },
    shape("svg", { viewBox: "0 0 100 100", "aria-hidden": true }, shape("g", { transform: "rotate(-90 50 50)" }, ...arcs)),
    element("ul", {}, ...legend),
  );
}

// `points` are {date, value, words}, oldest first.
export function line(points, description, { noun = "price", fromZero = false } = {}) {
  const times = points.map(({ date }) => Date.parse(date));
  const values = points.map(({ value }) => Number(value));
  const [low, high] = [Math.min(...values, fromZero ? 0 : Infinity), Math.max(...values)];
  const x = (index) => ((times[index] - times[0]) / (times.at(-1) - times[0] || 1)) * WIDTH;
  const y = (index) => MARGIN + (high === low ? 0.5 : (high - values[index]) / (high - low)) * (HEIGHT - 2 * MARGIN);
  const path = `M${points.map((_, index) => `${x(index).toFixed(1)} ${y(index).toFixed(1)}`).join("L")}`;
  const cursor = shape("path", { class: "cursor" });
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": description, tabindex: 0 },
    shape("path", { class: "area", d: `${path}V${HEIGHT}H0Z` }),
    shape("path", { class: "stroke", d: path }),
    cursor,
  );
  const readout = element("output", {}, `Touch or point at the chart for a day’s ${noun}`);
  onPick(picture, points.map((_, index) => x(index)), (index) => {
    cursor.setAttribute("d", `M${x(index).toFixed(1)} 0V${HEIGHT}`);
    fill(readout, `${day(points[index].date)}: `, element("b", {}, points[index].words));
  });
  const end = ({ date, words }) => element("span", {}, element("b", {}, words), day(date));
  return element("div", { class: "line" }, readout, picture, element("p", {}, end(points[0]), end(points.at(-1))));
}

// Calls `pick` with the index of the place nearest a finger or a mouse, or reached by arrow keys.
function onPick(picture, places, pick) {
  let picked = places.length;
  const choose = (index) => pick((picked = Math.max(0, Math.min(places.length - 1, index))));
  const point = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    const distances = places.map((place) => Math.abs(place - ((clientX - left) / width) * WIDTH));
    choose(distances.indexOf(Math.min(...distances)));
  };
  picture.addEventListener("pointerdown", point);
  picture.addEventListener("pointermove", point);
  picture.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: places.length }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(to);
  });
}

const day = (date) => new Date(date).toLocaleDateString([], { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
