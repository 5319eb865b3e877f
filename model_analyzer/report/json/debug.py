"""The JSON of `run`, `profile` and `validate`, and the Chrome trace."""

from collections.abc import Mapping

from model_analyzer.debug.profiling import Measured
from model_analyzer.debug.validation.difference import Difference, Tolerance
from model_analyzer.debug.validation.result import HalfPrecision, Layer, Peak, Validated
from model_analyzer.debug.watching import OpPlace, Printed, RunSummary, Seen
from model_analyzer.graph.labels import op_label
from model_analyzer.report.json.plain import FORMAT_VERSION, Json, plain, plain_value

PROFILE_NOTE = "These times are this interpreter's, on this machine. They are not a phone's."


def _op(place: OpPlace | None) -> Json | None:
    return place and {"subgraph": place.subgraph, "index": place.op, "op": place.name}


def _seen(seen: Seen) -> Json:
    summary = seen.summary
    return {
        "subgraph": seen.subgraph,
        "tensor": seen.tensor.index,
        "tensor_name": seen.tensor.name,
        "type": seen.tensor.dtype,
        "slice": seen.slice_text or None,
        "dequantized": seen.dequantized,
        "shape": list(summary.shape),
        "count": summary.count,
        **{key: plain(getattr(summary, key)) for key in ("min", "max", "mean", "std", "nans", "infinities")},
        "first_values": list(map(plain_value, summary.first_values)),
    }


def printed_json(printed: Printed, message: str) -> Json:
    return {"run": printed.run, "message": message or None, "op": _op(printed.op), **_seen(printed.seen)}


def run_json(result: RunSummary) -> Json:
    fault = result.fault
    return {
        "format_version": FORMAT_VERSION,
        "source": result.source,
        "device": result.device,
        "inputs": result.inputs,
        "runs": result.runs,
        "outputs": [{"name": name, **_seen(seen)} for name, seen in result.outputs.items()],
        "numeric_fault": fault
        and {
            "sample": fault.origin,
            "op": _op(fault.op),
            "clamped": fault.clamped,
            "output": _seen(fault.output),
            "inputs": list(map(_seen, fault.inputs)),
        },
    }


def profile_json(measured: Measured, inputs: Mapping[str, str]) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "source": measured.source,
        "device": measured.device,
        "note": PROFILE_NOTE,
        "inputs": dict(inputs),
        "peak_bytes": measured.peak_bytes,
        "new_bytes": measured.new_bytes,
        "new_tensors": measured.new_tensors,
        "kernel_names": list(measured.kernel_names),
        "time_ms": 1000 * measured.seconds,
        "warmup": measured.warmup,
        "repeats": measured.repeats,
        "folded_ops": measured.folded_ops,
        "kernels": [
            {
                "subgraph": kernel.op.subgraph,
                "index": kernel.op.op,
                "op": kernel.op.name,
                "device": kernel.device,
                "time_ms": plain(1000 * kernel.seconds),
                "input_shapes": plain(kernel.input_shapes),
                "output_shapes": plain(kernel.output_shapes),
                "bytes_added": kernel.bytes_added,
                "total_bytes": kernel.total_bytes,
                "tensors_added": kernel.tensors_added,
                "total_tensors": kernel.total_tensors,
            }
            for kernel in measured.kernels
        ],
        "copies": [
            {
                "to": made.to,
                "bytes": made.bytes,
                "subgraph": made.tensor and made.tensor[0],
                "tensor": made.tensor and made.tensor[1],
                "kernel": made.kernel,
            }
            for made in measured.copies
        ],
    }


def trace_json(measured: Measured) -> Json:
    """The median times laid end to end, with a track for each device and one for memory."""
    tracks = {device: at for at, device in enumerate(dict.fromkeys(kernel.device for kernel in measured.kernels), 1)}
    events: list[Json] = [{"ph": "M", "pid": 1, "name": "process_name", "args": {"name": measured.source}}]
    events += [
        {"ph": "M", "pid": 1, "tid": at, "name": "thread_name", "args": {"name": name}} for name, at in tracks.items()
    ]
    now, starts = 0, []  # in whole nanoseconds, since Perfetto drops slices that overlap by a rounding error
    for kernel in measured.kernels:
        length = round(kernel.seconds * 1e9) if kernel.seconds > 0 else 0
        details = {
            "op": op_label(*kernel.op[:2]),
            "inputs": str(plain(kernel.input_shapes)),
            "outputs": str(plain(kernel.output_shapes)),
        }
        here = {"pid": 1, "tid": tracks[kernel.device], "ts": now / 1000}
        events.append({"ph": "X", "cat": "op", "name": kernel.op.name, "dur": length / 1000, "args": details, **here})
        events.append({"ph": "C", "name": "memory", "args": {"bytes": kernel.total_bytes}, **here})
        starts.append(now)
        now += length + 1
    for made in measured.copies:
        start = now if made.kernel is None else starts[made.kernel]
        name, details = f"copy to {made.to}", {"bytes": str(made.bytes)}
        events.append({"ph": "i", "s": "p", "pid": 1, "tid": 1, "ts": start / 1000, "name": name, "args": details})
    return {"traceEvents": events, "displayTimeUnit": "ms", "otherData": {"note": PROFILE_NOTE}}


def _tolerance(tolerance: Tolerance) -> Json:
    return {"relative": plain(tolerance.relative), "steps": tolerance.steps}


def _difference(found: Difference) -> Json:
    keys = ("unit", "error", "largest_error", "differing", "count", "sqnr_db", "cosine", "top1_agreement", "problem")
    return {key: plain(getattr(found, key)) for key in keys}


def _layer(layer: Layer) -> Json:
    return {
        "op": _op(layer.op),
        "name": layer.name,
        "reference_op": layer.reference_op,
        "matched_by": layer.matched_by,
        "total": _difference(layer.total),
        "added": layer.added and _difference(layer.added),
        "clipping_rate": layer.clipping_rate,
    }


def _peak(peak: Peak) -> Json:
    return {
        "op": _op(peak.op),
        "where": peak.where,
        "tensor": peak.tensor,
        "peak": peak.value,
        "headroom": plain(peak.headroom),
    }


def _half(half: HalfPrecision) -> Json:
    return {
        "first_overflow": half.first_overflow and _peak(half.first_overflow),
        "first_non_finite": _op(half.first_non_finite),
        "peaks": list(map(_peak, half.peaks)),
        "underflows": [
            {"op": _op(tiny.op), "tensor": tiny.tensor, "name": tiny.name, "value": tiny.value, "becomes": tiny.becomes}
            for tiny in half.underflows
        ],
    }


def validation_json(result: Validated) -> Json:
    first, needed = result.first_divergence, result.tolerance_needed
    return {
        "format_version": FORMAT_VERSION,
        "source": result.source,
        "against": result.against,
        "mode": result.mode,
        "passed": result.passed,
        "inputs": dict(result.inputs),
        "runs": result.runs,
        "tolerance": _tolerance(result.tolerance),
        "tolerance_needed": needed and _tolerance(needed),
        "outputs": [
            {"name": name, "passed": found.within(result.tolerance), **_difference(found)}
            for name, found in result.outputs.items()
        ],
        "first_divergence": first
        and {"op": _op(first.op), "tensor": first.tensor, "sample": first.origin, **_difference(first.difference)},
        "layers": list(map(_layer, result.layers)),
        "unmatched_ops": list(map(_op, result.unmatched)),
        "fp16": result.half and _half(result.half),
        "time_ms": {device: 1000 * seconds for device, seconds in result.seconds.items()},
        "notes": list(result.notes),
    }
