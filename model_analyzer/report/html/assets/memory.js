// Live bytes over a run, and the arena as a map of offset against lifetime. Both share one cursor.

const PLOT_MARGIN = { top: 8, bottom: 22 };
const ZOOMED_STEPS = 80;

const yOf = (bytes, top, height) =>
  height - PLOT_MARGIN.bottom - (bytes / (top || 1)) * (height - PLOT_MARGIN.top - PLOT_MARGIN.bottom);

function memoryView(model, showOp) {
  const choice = dropdown("Arena", model.plans.map(({ title }) => title));
  const note = span("");
  const timeline = slider("timeline", "Live bytes at each op");
  const arena = slider("arena", "Arena map; up and down pick a buffer");
  const [stepReadout, bufferReadout] = [0, 1].map(() => element("p", { class: "readout" }));
  const zoom = button("Zoom to the cursor", toggleZoom);
  let plan, step, buffer;
  let view; // the steps that are drawn: `count` of them, from `start`

  const stepLabel = (at) => (plan.op[at] === null ? "start" : model.opLabel(plan.op[at]));

  function alive() {
    const { first, last, offset } = plan.buffers;
    return [...first.keys()].filter((at) => first[at] <= step && step <= last[at]).sort((a, b) => offset[a] - offset[b]);
  }

  function paintAxes(pen, width, height, topLabel) {
    pen.fillStyle = colour("line");
    for (const level of [0, 0.5, 1]) pen.fillRect(GUTTER, Math.round(yOf(level, 1, height)), width, 1);
    caption(pen, topLabel, GUTTER - 6, PLOT_MARGIN.top, "right");
    caption(pen, "0", GUTTER - 6, yOf(0, 1, height), "right");
    caption(pen, stepLabel(view.start), GUTTER, height - 9);
    caption(pen, stepLabel(view.start + view.count - 1), width, height - 9, "right");
  }

  // Each pixel shows its fullest step, so no peak is lost.
  function paintTimeline(pen, width, height) {
    paintAxes(pen, width, height, plan.peakLabel);
    const columns = Math.min(view.count, Math.floor(width - GUTTER));
    const [usual, fullest] = [colour("buffer"), colour("accent")];
    for (let column = 0; column < columns; column++) {
      const [first, stop] = [column, column + 1].map((at) => view.start + Math.floor((at * view.count) / columns));
      const [left, right] = [column, column + 1].map((at) => Math.round(xOf(at, columns, width)));
      const top = yOf(Math.max(...plan.live.slice(first, stop)), plan.live[plan.peak], height);
      pen.fillStyle = first <= plan.peak && plan.peak < stop ? fullest : usual;
      pen.fillRect(left, top, right - left - (width / columns > 6 ? 1 : 0), yOf(0, 1, height) - top);
    }
  }

  function box(at, width, height) {
    const { first, last, offset, size } = plan.buffers;
    const [left, right] = [first[at], last[at] + 1].map((edge) => xOf(clamp(edge - view.start, 0, view.count), view.count, width));
    const [top, bottom] = [offset[at] + size[at], offset[at]].map((edge) => yOf(edge, plan.size, height));
    const inset = (length) => (length > 3 ? length - 1 : Math.max(length, 1));
    return [left, top, inset(right - left), inset(bottom - top)];
  }

  function paintArena(pen, width, height) {
    paintAxes(pen, width, height, plan.sizeLabel);
    const { tensor, inPlace, first, last } = plan.buffers;
    const inView = [...tensor.keys()].filter((at) => last[at] >= view.start && first[at] < view.start + view.count);
    const kindOf = (at) => (tensor[at] === null ? "cpu" : inPlace[at] ? "in-place" : "buffer");
    for (const kind of ["buffer", "in-place", "cpu"]) {
      pen.fillStyle = kind === "buffer" ? colour(kind) : texture(pen, kind);
      for (const at of inView) if (kindOf(at) === kind) pen.fillRect(...box(at, width, height));
    }
    pen.fillStyle = colour("text");
    pen.textAlign = "left";
    for (const at of inView) {
      const [x, y, w, h] = box(at, width, height);
      if (kindOf(at) === "buffer" && w >= 54 && h >= 16) pen.fillText(model.tensorLabel(tensor[at]), x + 4, y + 9);
    }
  }

  function cursor(pen, width, height) {
    pen.fillStyle = colour("text");
    pen.fillRect(Math.round(xOf(step - view.start + 0.5, view.count, width)), 0, 1, yOf(0, 1, height) + 4);
  }

  const plots = [
    plot(timeline, paintTimeline, cursor),
    plot(arena, paintArena, (pen, width, height) => {
      cursor(pen, width, height);
      pen.strokeStyle = colour("text");
      pen.lineWidth = 2;
      if (buffer !== undefined) pen.strokeRect(...box(buffer, width, height));
    }),
  ];

  function describeBuffer() {
    const { tensor, purpose, size, offset, first, last } = plan.buffers;
    const held = tensor[buffer];
    const [title, name] =
      held === null ? ["scratch", model.strings[purpose[buffer]]] : [model.tensorLabel(held), model.tensors.name[held]];
    const lifetime = `${stepLabel(first[buffer])} to ${stepLabel(last[buffer])}`;
    const facts = ` ${figure(size[buffer])} bytes at offset ${figure(offset[buffer])}, ${lifetime} `;
    return [span("strong", title), facts, element("code", { class: "dim" }, name)];
  }

  function centreView(count) {
    view = { start: clamp(step - (count >> 1), 0, plan.op.length - count), count };
    zoom.textContent = count < plan.op.length ? "Show the whole run" : "Zoom to the cursor";
    for (const { repaint } of plots) repaint();
  }

  function toggleZoom() {
    centreView(view.count < plan.op.length ? plan.op.length : Math.min(ZOOMED_STEPS, plan.op.length));
  }

  function moveTo(newStep, pick = () => undefined) {
    step = newStep;
    buffer = pick(alive());
    if (step < view.start || step >= view.start + view.count) centreView(view.count);
    const op = plan.op[step];
    const where = op === null ? "start" : button(model.opTitle(op), () => showOp(op), { class: "link" });
    const bytes = `${plan.unknown ? "at least " : ""}${figure(plan.live[step])} bytes alive`;
    stepReadout.replaceChildren(where, `: ${bytes}${step === plan.peak ? ", the peak" : ""}`);
    const hint = span("dim", "Point at a buffer, or use the arrow keys.");
    bufferReadout.replaceChildren(...(buffer === undefined ? [hint] : describeBuffer()));
    const spoken = `${stepReadout.textContent}. ${buffer === undefined ? "" : bufferReadout.textContent}`;
    for (const canvas of [timeline, arena]) setSlider(canvas, step, plan.op.length, spoken);
    for (const { refresh } of plots) refresh();
  }

  function onKey(event) {
    const to = moved(event, step, plan.op.length, ["ArrowLeft", "ArrowRight"], Math.ceil(view.count / 20));
    const climb = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (to !== null) moveTo(to);
    else if (event.key === "Enter" && plan.op[step] !== null) showOp(plan.op[step]);
    else if (climb) {
      event.preventDefault();
      moveTo(step, (live) => live[clamp(live.indexOf(buffer) + climb, 0, live.length - 1)]);
    }
  }

  function onPointer(event) {
    const isUnder = (at) => {
      const [, y, , h] = box(at, arena.clientWidth, arena.clientHeight);
      return event.target === arena && y - 1 <= event.offsetY && event.offsetY <= y + h + 1;
    };
    moveTo(view.start + positionUnder(event, view.count), (live) => live.findLast(isUnder));
  }

  const legend = [legendEntry("buffer", "tensor"), legendEntry("in-place", "written in place"), legendEntry("cpu", "scratch")];
  const body = element(
    "div",
    {},
    element("h4", {}, "Live bytes at each op"),
    timeline,
    stepReadout,
    element("h4", {}, "Arena: offset against lifetime"),
    arena,
    bufferReadout,
    element("div", { class: "legend" }, ...legend),
  );

  function choose() {
    plan = model.plans[choice.selectedIndex];
    body.hidden = !plan.size;
    const unknown = [span("warn", "Size unknown;"), ` only the known part is drawn: ${plan.unknown}`];
    note.replaceChildren(...(plan.unknown ? unknown : [span("dim", `${figure(plan.size)} bytes planned`)]));
    zoom.hidden = plan.op.length <= ZOOMED_STEPS;
    [step, buffer] = [plan.peak, undefined];
    centreView(plan.op.length);
    moveTo(plan.peak);
  }

  for (const canvas of [timeline, arena]) {
    canvas.addEventListener("keydown", onKey);
    canvas.addEventListener("pointermove", onPointer);
    canvas.addEventListener("pointerdown", onPointer);
    canvas.addEventListener("dblclick", toggleZoom);
  }
  choice.addEventListener("change", choose);
  model.listeners.push((op) => plan.op.includes(op) && moveTo(plan.op.indexOf(op)));
  choose();
  return [element("div", { class: "toolbar" }, choice, zoom, note), body];
}
