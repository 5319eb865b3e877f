// The op table. Only the rows in view exist as elements.

const ROW_HEIGHT = 30; // as .row in page.css

function tableColumns(model) {
  const { macs, parameters } = model.ops;
  const count = (value) => (value === null ? span("warn", "unknown") : span(value ? "" : "dim", figure(value)));
  function findings(op) {
    const found = model.findingsOf(op);
    return found.length ? span(found[0].tone, [...new Set(found.map(({ rule }) => rule))].join(", ")) : "";
  }
  return [
    { title: "#", key: (op) => op, cell: (op) => span("dim", model.opLabel(op)) },
    { title: "op", key: model.opName, cell: model.opName },
    ...model.targets.map((target) => ({
      title: target,
      key: (op) => model.place(target, op).word,
      cell: (op) => pill(model.place(target, op), target),
    })),
    { title: "output", key: model.outputTypes, cell: (op) => span("dim", model.outputTypes(op)) },
    { title: "MACs", key: (op) => macs[op], cell: (op) => count(macs[op]), largestFirst: true },
    { title: "params", key: (op) => parameters[op], cell: (op) => count(parameters[op]), largestFirst: true },
    { title: "findings", key: model.severityRank, cell: findings, largestFirst: true },
  ];
}

function tableFilters(model) {
  const onCpu = (target) => [`On the CPU (${target})`, (op) => model.place(target, op).kind === "cpu"];
  return [["All ops", () => true], ["With findings", model.severityRank], ...model.targets.map(onCpu)];
}

function searchText(model, op) {
  const tensors = [...model.ops.inputs[op], ...model.ops.outputs[op]].map((tensor) => model.tensors.name[tensor]);
  const rules = model.findingsOf(op).map(({ rule }) => rule);
  return [model.opTitle(op), model.outputTypes(op), ...tensors, ...rules].join(" ").toLowerCase();
}

// Unknown figures come last in both directions. Ties stay in execution order.
function sortedOps(ops, key, direction) {
  const keys = ops.map(key);
  return ops.toSorted((a, b) => {
    if (keys[a] === keys[b]) return 0;
    if (keys[a] === null || keys[b] === null) return keys[a] === null ? 1 : -1;
    return keys[a] < keys[b] ? -direction : direction;
  });
}

function tableView(model, id) {
  const columns = tableColumns(model);
  const filters = tableFilters(model);
  const everyOp = Array.from({ length: model.count }, (_, op) => op);
  let [order, shown, sortColumn, direction, texts] = [everyOp, everyOp, 0, 1, null];

  const search = element("input", { type: "search", placeholder: "Search ops, tensors, rules", "aria-label": "Search ops" });
  const filter = dropdown("Show", filters.map(([title]) => title));
  const status = element("span", { class: "dim", role: "status" });
  const headers = columns.map(({ title }, at) => element("div", { role: "columnheader" }, button(title, () => sortBy(at))));
  const rows = element("div", { class: "rows", role: "rowgroup" });
  const head = element("div", { class: "row head", role: "row", "aria-rowindex": 1 }, ...headers);
  const grid = element("div", { class: "grid", role: "grid", tabindex: 0, "aria-label": "Ops" }, head, rows);
  const rowsInView = () => Math.floor(grid.clientHeight / ROW_HEIGHT) - 1;

  function row(op, position) {
    const cells = columns.map(({ cell }) => element("div", { role: "gridcell" }, cell(op)));
    const state = { "aria-rowindex": position + 2, "aria-selected": op === model.selected };
    const node = element("div", { class: "row", role: "row", id: `${id}-op-${op}`, ...state }, ...cells);
    node.addEventListener("click", () => model.select(op));
    return node;
  }

  function draw() {
    rows.style.height = `${shown.length * ROW_HEIGHT}px`;
    const first = Math.max(0, Math.floor(grid.scrollTop / ROW_HEIGHT) - 8);
    const visible = shown.slice(first, first + rowsInView() + 18);
    rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    rows.replaceChildren(...visible.map((op, at) => row(op, first + at)));
    if (visible.includes(model.selected)) grid.setAttribute("aria-activedescendant", `${id}-op-${model.selected}`);
    else grid.removeAttribute("aria-activedescendant");
  }

  function update() {
    const words = search.value.toLowerCase().split(" ").filter(Boolean);
    if (words.length) texts ??= everyOp.map((op) => searchText(model, op));
    const [, passes] = filters[filter.selectedIndex];
    shown = order.filter((op) => passes(op) && words.every((word) => texts[op].includes(word)));
    status.textContent = `${figure(shown.length)} of ${figure(model.count)} ops`;
    grid.setAttribute("aria-rowcount", shown.length + 1);
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[sortColumn].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    grid.scrollTop = 0;
    draw();
  }

  function sortBy(column) {
    direction = column === sortColumn ? -direction : columns[column].largestFirst ? -1 : 1;
    sortColumn = column;
    order = sortedOps(everyOp, columns[column].key, direction);
    update();
  }

  function reveal(op) {
    if (!shown.includes(op)) {
      [search.value, filter.selectedIndex] = ["", 0];
      update();
    }
    const top = shown.indexOf(op) * ROW_HEIGHT;
    const margin = 3 * ROW_HEIGHT; // keeps the ops before and after it in view
    grid.scrollTop = clamp(grid.scrollTop, top + 2 * ROW_HEIGHT + margin - grid.clientHeight, top - margin);
    draw();
  }

  function findingButton(title, step) {
    const node = button(title, () => {
      let op = model.selected;
      do op = (op + step + model.count) % model.count;
      while (!model.severityRank(op));
      model.select(op);
    });
    node.disabled = !model.findings.length;
    return node;
  }

  search.addEventListener("input", update);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !shown.length) return;
    model.select(shown[0]);
    grid.focus();
  });
  filter.addEventListener("change", update);
  grid.addEventListener("scroll", draw);
  grid.addEventListener("keydown", (event) => {
    const at = moved(event, shown.indexOf(model.selected), shown.length, ["ArrowUp", "ArrowDown"], rowsInView());
    if (at !== null) model.select(shown[at]);
  });
  new ResizeObserver(draw).observe(grid);
  model.listeners.push(reveal);
  update();

  const steps = [findingButton("Previous finding", -1), findingButton("Next finding", 1)];
  return { toolbar: element("div", { class: "toolbar" }, search, filter, status, ...steps), grid };
}
