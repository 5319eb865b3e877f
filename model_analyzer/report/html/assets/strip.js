// The ops in execution order, with a lane for each target and marks where there are findings.

const LANE = { top: 16, height: 30, gap: 4 };

// Where ops outnumber the pixels, a column shows the share of each place, and a single op still shows.
function paintLane(pen, model, target, top, width, fills) {
  const columns = Math.min(model.count, Math.floor((width - GUTTER) / 2));
  const gap = (width - GUTTER) / columns >= 6 ? 1 : 0;
  for (let column = 0; column < columns; column++) {
    const [first, stop] = [column, column + 1].map((at) => Math.floor((at * model.count) / columns));
    const [left, right] = [column, column + 1].map((at) => Math.round(xOf(at, columns, width)));
    const counts = { cpu: 0, fails: 0, unknown: 0, gpu: 0 };
    for (let op = first; op < stop; op++) counts[model.place(target, op).kind]++;
    const present = Object.entries(counts).filter(([, count]) => count);
    let y = top;
    for (const [kind, count] of present) {
      const height = 5 + ((LANE.height - 5 * present.length) * count) / (stop - first);
      pen.fillStyle = fills[kind];
      pen.fillRect(left, y, right - left - gap, height);
      y += height;
    }
  }
}

function paintMarks(pen, model, width) {
  for (const { rank, tone, mark } of Object.values(SEVERITIES).reverse()) {
    pen.fillStyle = colour(tone);
    let previous = -Infinity;
    for (let op = 0; op < model.count; op++) {
      const x = xOf(op + 0.5, model.count, width);
      if (model.severityRank(op) !== rank || x - previous < 9) continue;
      pen.fill(new Path2D(`M${x} 0${mark}`));
      previous = x;
    }
  }
}

function stripView(model) {
  const canvas = slider("strip", "Ops in execution order");
  const bottom = LANE.top + model.targets.length * (LANE.height + LANE.gap);
  const kinds = { gpu: "GPU", cpu: "CPU", fails: "does not load", unknown: "unknown" };

  function paint(pen, width) {
    const fills = Object.fromEntries(Object.keys(kinds).map((kind) => [kind, texture(pen, kind)]));
    model.targets.forEach((target, lane) => {
      const top = LANE.top + lane * (LANE.height + LANE.gap);
      caption(pen, target, 0, top + LANE.height / 2);
      paintLane(pen, model, target, top, width, fills);
    });
    paintMarks(pen, model, width);
    model.subgraphs.forEach((_, index) => {
      const [left, right] = [index, index + 1].map((at) => xOf(model.opStarts[at], model.count, width));
      if (right - left < 6) return;
      const text = `Subgraph#${index}`;
      pen.fillStyle = colour("dim");
      pen.fillRect(Math.round(left), bottom + 2, 1, 16);
      if (pen.measureText(text).width + 8 < right - left) caption(pen, text, left + 5, bottom + 11);
    });
  }

  const { refresh } = plot(canvas, paint, (pen, width) => {
    const [left, right] = [0, 1].map((side) => xOf(model.selected + side, model.count, width));
    pen.strokeStyle = colour("text");
    pen.lineWidth = 2;
    pen.strokeRect(left - 1, LANE.top - 2, right - left, bottom - LANE.top);
  });
  canvas.addEventListener("click", (event) => model.select(positionUnder(event, model.count)));
  canvas.addEventListener("pointermove", (event) => (canvas.title = model.opTitle(positionUnder(event, model.count))));
  canvas.addEventListener("keydown", (event) => {
    const op = moved(event, model.selected, model.count, ["ArrowLeft", "ArrowRight"], Math.ceil(model.count / 20));
    if (op !== null) model.select(op);
  });
  model.listeners.push((op) => {
    setSlider(canvas, op, model.count, model.opTitle(op));
    refresh();
  });

  const used = new Set([...new Set(Object.values(model.places).join(""))].map((code) => PLACES[code].kind));
  const entries = Object.keys(kinds).filter((kind) => used.has(kind)).map((kind) => legendEntry(kind, kinds[kind]));
  const found = new Set([...model.findingsByOp.values()].map(([gravest]) => gravest.severity));
  for (const [severity, { tone, glyph }] of Object.entries(SEVERITIES)) {
    if (found.has(severity)) entries.push(span("", span(tone, glyph), ` ${severity}`));
  }
  return [canvas, element("div", { class: "legend" }, ...entries)];
}
