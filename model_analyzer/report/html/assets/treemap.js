// The file's bytes by label, and within a label its largest constants.

const HUES = [220, 175, 265, 330, 198, 30, 140, 295];
const PART_HEADER = 23;

// Fills the shorter side with a run of tiles for as long as that makes them squarer.
function squarify(items, [x, y, width, height]) {
  const queue = items.toSorted((a, b) => b.bytes - a.bytes);
  const sum = (run) => run.reduce((total, { bytes }) => total + bytes, 0);
  const placed = [];
  while (queue.length) {
    const isWide = width >= height;
    const [long, short] = isWide ? [width, height] : [height, width];
    const total = sum(queue);
    const thickness = (run) => (long * sum(run)) / total;
    const length = (item, run) => (short * item.bytes) / sum(run);
    const worst = (run) => Math.max(thickness(run) / length(run.at(-1), run), length(run[0], run) / thickness(run));
    const run = [queue.shift()];
    while (queue.length && worst([...run, queue[0]]) <= worst(run)) run.push(queue.shift());
    const thick = thickness(run);
    let along = 0;
    for (const item of run) {
      const size = length(item, run);
      placed.push([item, isWide ? [x, y + along, thick, size] : [x + along, y, size, thick]]);
      along += size;
    }
    if (isWide) [x, width] = [x + thick, width - thick];
    else [y, height] = [y + thick, height - thick];
  }
  return placed;
}

function treemapView(model, id) {
  const map = element("div", { class: "treemap", role: "listbox", tabindex: 0, "aria-label": "Size treemap" });
  const readout = element("p", { class: "readout" });
  let selected = 0;

  function select(at) {
    map.children[selected]?.removeAttribute("aria-selected");
    selected = Math.min(at, map.children.length - 1);
    const node = map.children[selected];
    node.setAttribute("aria-selected", true);
    map.setAttribute("aria-activedescendant", node.id);
    readout.textContent = node.title;
  }

  function add(kind, hue, title, [x, y, width, height], lines) {
    const at = map.children.length;
    const node = element("div", { class: kind, role: "option", id: `${id}-size-${at}`, title });
    if (width > 56) node.append(...lines.slice(0, Math.floor(height / 21)));
    const [w, h] = [width, height].map((side) => Math.max(side - 2, 1));
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${w}px`, height: `${h}px` });
    node.style.setProperty("--hue", hue);
    node.addEventListener("pointerenter", () => select(at));
    map.append(node);
  }

  function layOut() {
    if (!map.clientWidth) return;
    map.replaceChildren();
    squarify(model.size, [0, 0, map.clientWidth, map.clientHeight]).forEach(([part, frame], rank) => {
      const hue = HUES[rank % HUES.length];
      const [x, y, width, height] = frame;
      const isSplit = part.tiles.length && width > 40 && height > 2 * PART_HEADER;
      const name = span("strong", part.label);
      const lines = isSplit ? [paragraph(name, ` ${part.text}`)] : [paragraph(name), paragraph(part.text)];
      add("part", hue, `${part.label}: ${part.text}`, frame, lines);
      if (!isSplit) return;
      for (const [tile, box] of squarify(part.tiles, [x + 3, y + PART_HEADER, width - 6, height - PART_HEADER - 3])) {
        add("tile", hue, `${tile.label} (${part.label}): ${tile.text}`, box, [paragraph(tile.text), paragraph(tile.label)]);
      }
    });
    select(selected);
  }

  map.addEventListener("keydown", (event) => {
    const keys = ["ArrowUp", "ArrowDown"].includes(event.key) ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"];
    const at = moved(event, selected, map.children.length, keys, 10);
    if (at !== null) select(at);
  });
  new ResizeObserver(layOut).observe(map);
  return [map, readout];
}
