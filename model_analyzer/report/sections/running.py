"""What `run` and `profile` print."""

from collections import Counter
from collections.abc import Iterator, Mapping

from model_analyzer.debug.profiling import Measured
from model_analyzer.debug.watching import OpPlace, Printed, RunSummary, Seen
from model_analyzer.graph.labels import op_label, tensor_label
from model_analyzer.report import wording
from model_analyzer.report.document import (
    FIELDS,
    Bar,
    Block,
    Cell,
    Column,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    Title,
    dim,
    name,
    strong,
)
from model_analyzer.report.json.debug import PROFILE_NOTE

_MOST_ROWS = 10


def op_name(place: OpPlace) -> str:
    return f"{op_label(place.subgraph, place.op)} {place.name}"


def inputs_used(inputs: Mapping[str, str], runs: int) -> Iterator[Block]:
    yield Heading("Inputs", wording.plural(runs, "run"))
    yield Table([Column(fit="elide"), Column(fit="wrap")], [[name(key), origin] for key, origin in inputs.items()])


def _tensor(seen: Seen, *lead: Text, label: str | None = None) -> Iterator[Block]:
    summary, tensor = seen.summary, seen.tensor
    form = tensor.dtype.lower() + wording.shape(summary.shape) + ", dequantized" * seen.dequantized
    title = tensor_label(seen.subgraph, tensor.index) + seen.slice_text
    yield Paragraph([*lead, strong(title), " ", name(tensor.name if label is None else label), f" {form}"])
    figures: list[Text] = []
    if summary.min is not None:
        figures.append(f"min {summary.min:g}, max {summary.max:g}, mean {summary.mean:g}, std {summary.std:g}")
    for count, noun in ((summary.nans, "NaN"), (summary.infinities, "infinite")):
        figures += [", " * bool(figures), Span(f"{count:,} {noun}", "bad")] if count else []
    if figures:
        yield Paragraph(figures, depth=1)
    if summary.first_values or not summary.more:
        yield Paragraph([f"[{', '.join(map(wording.value, summary.first_values))}{', ...' * summary.more}]"], depth=1)


def printed_document(printed: Printed, message: str, *, several_runs: bool) -> Iterator[Block]:
    lead = [
        f"{message} " * bool(message),
        f"run {printed.run}: " * several_runs,
        f"{op_name(printed.op)} -> " if printed.op else "",
    ]
    return _tensor(printed.seen, *lead)


def run_document(result: RunSummary) -> Iterator[Block]:
    yield Title(result.source)
    yield from inputs_used(result.inputs, result.runs + bool(result.fault))
    if result.outputs:
        shown = "; statistics over all runs, values from the first" * (result.runs > 1)
        yield Heading("Outputs", f"on {result.device}{shown}")
    for key, seen in result.outputs.items():
        yield from _tensor(seen, label=key)
    if fault := result.fault:
        yield Heading("First NaN or infinity", fault.origin)
        yield from _tensor(fault.output, Span(op_name(fault.op) if fault.op else "an input", "bad"), " gives ")
        if fault.clamped:
            yield Paragraph(["That is an infinity, which LiteRT's CPU kernels clamp to the largest float."], depth=1)
        for seen in fault.inputs:
            yield from _tensor(seen, dim("from "))


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.3f} ms"


def profile_document(measured: Measured, inputs: Mapping[str, str], *, every_op: bool) -> Iterator[Block]:
    kernels, total = measured.kernels, sum(kernel.seconds for kernel in measured.kernels) or 1
    method = f"the median of {measured.repeats} after {measured.warmup} to warm up"
    yield Title(measured.source)
    rows: list[list[Cell]] = [
        [
            "time",
            f"{_milliseconds(measured.seconds)} on {measured.device}, {method}",
        ],
        ["peak", f"{wording.exact_size(measured.peak_bytes)} of inputs and activations"],
        ["at the end", f"{wording.exact_size(measured.new_bytes)} in {wording.plural(measured.new_tensors, 'tensor')}"],
    ]
    if measured.folded_ops:
        rows.append(
            ["folded", f"{wording.plural(measured.folded_ops, 'op')} on constants, computed once and not listed"]
        )
    yield Table(FIELDS, rows)
    yield Paragraph([dim(PROFILE_NOTE)])
    yield from inputs_used(inputs, 1)

    counts, times = Counter(kernel.op.name for kernel in kernels), dict.fromkeys(measured.kernel_names, 0.0)
    for kernel in kernels:
        times[kernel.op.name] += kernel.seconds
    yield Heading("By kind of op")
    yield Table(
        [Column("op", "elide"), Column("count", "right"), Column("time", "right"), Column("share", "right"), Column()],
        [
            [
                op,
                f"{counts[op]:,}",
                _milliseconds(seconds),
                f"{seconds / total:.1%}",
                Bar(seconds / total if seconds > 0 else 0),
            ]
            for op, seconds in sorted(times.items(), key=lambda entry: -entry[1])
        ],
    )
    yield Heading("Every op") if every_op else Heading("Slowest ops", "--ops lists all")
    yield Table(
        [
            Column("op", "elide"),
            Column("device"),
            *(Column(title, "right") for title in ("time", "added", "alive")),
            Column("output", "elide"),
        ],
        [
            [
                op_name(kernel.op),
                kernel.device,
                _milliseconds(kernel.seconds),
                wording.size(kernel.bytes_added),
                wording.size(kernel.total_bytes),
                " ".join(wording.shape(shape) for shape in kernel.output_shapes if shape is not None),
            ]
            for kernel in (kernels if every_op else sorted(kernels, key=lambda kernel: -kernel.seconds)[:_MOST_ROWS])
        ],
    )
    if measured.copies:
        yield Heading("Copies between host and device", f"{len(measured.copies):,} in all")
        yield Table(
            [Column("to"), Column("tensor"), Column("size", "right"), Column("for", "elide")],
            [
                [
                    made.to,
                    tensor_label(*made.tensor) if made.tensor else "",
                    wording.size(made.bytes),
                    "an output" if made.kernel is None else op_name(kernels[made.kernel].op),
                ]
                for made in (measured.copies if every_op else measured.copies[:_MOST_ROWS])
            ],
        )
