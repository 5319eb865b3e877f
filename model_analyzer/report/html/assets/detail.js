// The selected op with its findings, between the ops that feed it and the ops that read it.

const MOST_NEIGHBOURS = 12;

function detailView(model) {
  const panel = element("div", { class: "detail", role: "region", "aria-label": "Selected op", tabindex: 0 });

  function capped(items, draw) {
    const rest = items.length - MOST_NEIGHBOURS;
    const more = rest > 0 ? [paragraph(span("dim", `and ${figure(rest)} more`))] : [];
    return [...items.slice(0, MOST_NEIGHBOURS).map(draw), ...more];
  }

  function opLine(op) {
    const follow = () => {
      model.select(op);
      panel.focus({ preventScroll: true });
    };
    const pills = model.targets.flatMap((target) => [" ", pill(model.place(target, op), target)]);
    return element("p", { class: "spread" }, button(model.opTitle(op), follow, { class: "link" }), span("", ...pills));
  }

  function neighbour(tensor, ops) {
    const { name, constant } = model.tensors;
    const facts = `${model.tensorLabel(tensor)} ${model.tensorType(tensor)}${constant[tensor] ? " constant" : ""} `;
    const text = element("details", { class: "dim" }, element("summary", {}, facts, element("code", {}, name[tensor])));
    return element("div", { class: "neighbour" }, ...capped(ops, opLine), text);
  }

  function finding({ severity, tone, rule, targets, message, fix }) {
    const head = paragraph(span(tone, severity), " ", span("strong", rule), ` (${targets})`);
    return element("li", {}, head, paragraph(message), fix && paragraph(span("dim", "Fix: "), fix));
  }

  function current(op) {
    const { version, macs, uncounted, parameters, options } = model.ops;
    const cost = macs[op] === null ? `MACs unknown (${model.strings[uncounted[op]]})` : `${figure(macs[op])} MACs`;
    const place = (target) => paragraph(`${target}: ${model.place(target, op).meaning}`);
    return element(
      "div",
      { class: "current" },
      paragraph(span("strong", model.opTitle(op))),
      paragraph(span("dim", `v${version[op]}, ${cost}, ${figure(parameters[op])} parameters`)),
      ...model.targets.map(place),
      element("ul", {}, ...capped(model.findingsOf(op), finding)),
      element("p", { class: "dim" }, element("code", {}, model.strings[options[op]])),
    );
  }

  model.listeners.push((op) => {
    const writers = (tensor) => (model.writers.has(tensor) ? [model.writers.get(tensor)] : []);
    panel.replaceChildren(
      element("h4", {}, "Inputs, and the ops that write them"),
      ...capped(model.ops.inputs[op], (tensor) => neighbour(tensor, writers(tensor))),
      current(op),
      element("h4", {}, "Outputs, and the ops that read them"),
      ...capped(model.ops.outputs[op], (tensor) => neighbour(tensor, model.readers.get(tensor) ?? [])),
    );
    const card = panel.querySelector(".current").getBoundingClientRect();
    const frame = panel.getBoundingClientRect();
    panel.scrollTop += Math.min(card.top - frame.top - 8, card.bottom - frame.bottom + 90);
  });
  return panel;
}
