// One model's data, as data.py writes it, and the op that is selected.

function label(prefix, starts, number) {
  let [low, high] = [0, starts.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= number) low = middle;
    else high = middle;
  }
  return `${prefix}#${low ? `${low}_` : ""}${number - starts[low]}`;
}

class Model {
  constructor(data) {
    Object.assign(this, data);
    this.count = this.ops.name.length;
    this.targets = Object.keys(this.places);
    this.listeners = [];
    this.findingsByOp = new Map();
    for (const [op, ...texts] of this.findings) {
      const [severity, rule, message, fix, targets] = texts.map((text) => this.strings[text]);
      if (!this.findingsByOp.has(op)) this.findingsByOp.set(op, []);
      this.findingsByOp.get(op).push({ severity, rule, message, fix, targets, ...SEVERITIES[severity] });
    }
    for (const found of this.findingsByOp.values()) found.sort((a, b) => b.rank - a.rank);
    this.writers = new Map();
    this.readers = new Map();
    for (let op = 0; op < this.count; op++) {
      for (const tensor of this.ops.outputs[op]) this.writers.set(tensor, op);
      for (const tensor of new Set(this.ops.inputs[op])) {
        if (!this.readers.has(tensor)) this.readers.set(tensor, []);
        this.readers.get(tensor).push(op);
      }
    }
  }

  opLabel = (op) => label("Op", this.opStarts, op);
  tensorLabel = (tensor) => label("T", this.tensorStarts, tensor);
  opName = (op) => this.strings[this.ops.name[op]];
  opTitle = (op) => `${this.opLabel(op)} ${this.opName(op)}`;
  tensorType = (tensor) => this.strings[this.tensors.type[tensor]];
  outputTypes = (op) => this.ops.outputs[op].map(this.tensorType).join(", ");
  place = (target, op) => PLACES[this.places[target][op]];
  findingsOf = (op) => this.findingsByOp.get(op) ?? [];
  severityRank = (op) => this.findingsOf(op)[0]?.rank ?? 0;

  select(op) {
    this.selected = op;
    for (const listener of this.listeners) listener(op);
  }
}
