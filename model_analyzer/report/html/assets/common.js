// Elements, canvases and keys. Text only ever enters the page as text nodes.

const PLACES = {
  g: { word: "GPU", kind: "gpu", meaning: "on the GPU" },
  c: { word: "CPU", kind: "cpu", meaning: "on the CPU" },
  s: { word: "CPU", kind: "cpu", meaning: "accepted, but left on the CPU" },
  f: { word: "fails", kind: "fails", meaning: "the model does not load" },
  u: { word: "?", kind: "unknown", meaning: "unknown" },
  i: { word: "fused", kind: "gpu", meaning: "part of a composite that the GPU takes whole" },
};
const SEVERITIES = {
  error: { rank: 3, tone: "bad", mark: "m0 1l5 6l-5 6l-5-6z", glyph: "\u25c6" },
  warning: { rank: 2, tone: "warn", mark: "m-4 4h8l-4 8z", glyph: "\u25bc" },
  note: { rank: 1, tone: "dim", mark: "m-2 7h4v4h-4z", glyph: "\u25aa" },
};
const GUTTER = 68; // pixels left of a plot, for its labels

const numbers = new Intl.NumberFormat("en-US");
const figure = (value) => (value === null ? "unknown" : numbers.format(value));
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const span = (kind, ...children) => element("span", { class: kind }, ...children);
const paragraph = (...children) => element("p", {}, ...children);
const pill = (place, target) =>
  element("span", { class: `pill ${place.kind}`, title: `${target}: ${place.meaning}` }, place.word);

function button(label, action, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}

function dropdown(label, options) {
  const node = element("select", { "aria-label": label });
  for (const option of options) node.append(element("option", {}, option));
  return node;
}

// Where a key leads among `count` positions, or null if it is not a key for moving.
function moved(event, at, count, [back, forward], page) {
  if (event.altKey || event.ctrlKey || event.metaKey) return null;
  const step = { [back]: -1, [forward]: 1, PageUp: -page, PageDown: page, Home: -count, End: count }[event.key];
  if (step === undefined || count === 0) return null;
  event.preventDefault();
  return clamp(at + step, 0, count - 1);
}

// A custom property holds both themes' colours, so an element has to resolve it.
function colour(name) {
  const probe = document.body.appendChild(span(""));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

// Kinds differ in texture as well as in colour.
function texture(pen, kind) {
  const tile = element("canvas", { width: 6, height: 6 });
  const tilePen = tile.getContext("2d");
  tilePen.fillStyle = colour(kind);
  tilePen.fillRect(0, 0, 6, 6);
  tilePen.fillStyle = colour("card");
  tilePen.globalAlpha = 0.7;
  for (let i = 0; i < 6; i++) {
    if (kind === "cpu" || kind === "fails") tilePen.fillRect(i, 5 - i, 1, 1);
    if (kind === "fails") tilePen.fillRect(i, i, 1, 1);
  }
  if (kind === "unknown" || kind === "in-place") tilePen.fillRect(2, 2, 2, 2);
  return pen.createPattern(tile, "repeat");
}

// Paints on resize and on a change of theme. `overlay` is drawn over a copy, so moving a cursor is cheap.
function plot(canvas, paint, overlay = () => {}) {
  const backdrop = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  function refresh() {
    if (!canvas.clientWidth || !backdrop.width) return;
    pen.reset();
    pen.drawImage(backdrop, 0, 0);
    pen.scale(devicePixelRatio, devicePixelRatio);
    overlay(pen, canvas.clientWidth, canvas.clientHeight);
  }
  function repaint() {
    if (!canvas.clientWidth) return;
    backdrop.width = canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    backdrop.height = canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const backPen = backdrop.getContext("2d");
    backPen.scale(devicePixelRatio, devicePixelRatio);
    backPen.font = "12px system-ui, sans-serif";
    backPen.textBaseline = "middle";
    paint(backPen, canvas.clientWidth, canvas.clientHeight);
    refresh();
  }
  new ResizeObserver(repaint).observe(canvas);
  document.addEventListener("themechange", repaint);
  return { repaint, refresh };
}

function caption(pen, text, x, y, align = "left") {
  pen.fillStyle = colour("dim");
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

function legendEntry(kind, text) {
  const swatch = element("canvas", { "aria-hidden": true });
  plot(swatch, (pen, width, height) => {
    pen.fillStyle = texture(pen, kind);
    pen.fillRect(0, 0, width, height);
  });
  return span("", swatch, text);
}

const slider = (kind, label) =>
  element("canvas", { class: kind, tabindex: 0, role: "slider", "aria-label": label, "aria-valuemin": 0 });

function setSlider(canvas, at, count, text) {
  canvas.setAttribute("aria-valuemax", count - 1);
  canvas.setAttribute("aria-valuenow", at);
  canvas.setAttribute("aria-valuetext", text);
}

const xOf = (position, count, width) => GUTTER + (position / count) * (width - GUTTER);

function positionUnder(event, count) {
  const fraction = (event.offsetX - GUTTER) / (event.target.clientWidth - GUTTER);
  return clamp(Math.floor(fraction * count), 0, count - 1);
}
