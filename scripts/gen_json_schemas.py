"""Write the JSON Schemas of the reports to schema/.

They allow further keys, since later releases add some. The tests forbid those, so that every key is described.
"""

import json
import sys
from typing import Any

from scripts.support.generated import Files, run_generator

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
INTEGER: Schema = {"type": "integer"}
COUNT: Schema = {"type": "integer", "minimum": 0}
FLOAT: Schema = {"anyOf": [{"type": "number"}, {"enum": ["nan", "inf", "-inf"]}]}


def about(schema: Schema, description: str) -> Schema:
    return {"description": description, **schema}


def maybe(schema: Schema, description: str | None = None) -> Schema:
    either = {"anyOf": [schema, {"type": "null"}]}
    return about(either, description) if description else either


def many(item: Schema, description: str | None = None) -> Schema:
    array = {"type": "array", "items": item}
    return about(array, description) if description else array


def record(**fields: Schema) -> Schema:
    return {"type": "object", "required": list(fields), "properties": fields}


def keyed(value: Schema, description: str) -> Schema:
    return {"description": description, "type": "object", "additionalProperties": value}


def one_of(words: str) -> Schema:
    return {"enum": words.split()}


def ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


INTEGERS = many(INTEGER)
REASON = maybe(TEXT, "Why a figure beside it is null.")
OUTCOME = one_of("full partial none fails unknown")
SEVERITY = about(
    one_of("error warning note"), "An error means that the model does not load, or computes wrong numbers."
)
DTYPE = about(TEXT, "The schema's name, or UNKNOWN_<code>.")
PLACE = record(subgraph=COUNT, op=COUNT)
ERRORS = many(record(source=TEXT, message=TEXT), "Inputs that could not be read.")

OPERATOR = record(
    index=COUNT,
    op=about(TEXT, "The builtin op's name, a custom op's own name, or UNKNOWN_<code>."),
    kind=one_of("builtin custom flex unknown"),
    version=INTEGER,
    inputs=many(INTEGER, "Tensor indices; -1 is an omitted operand."),
    outputs=INTEGERS,
    intermediates=INTEGERS,
    options=keyed({}, 'By schema field name. Binary data is {"bytes": length}.'),
    custom_options=maybe(
        record(bytes=COUNT, decoded=maybe(keyed({}, "The FlexBuffer map."), "Null if they are no FlexBuffer map.")),
        "A custom op's options, or a composite's attributes.",
    ),
    calls=many(record(role=TEXT, subgraph=COUNT)),
)
TENSOR = record(
    index=COUNT,
    name=TEXT,
    type=DTYPE,
    shape=many(INTEGER, "As stored. `shapes` lists the tensors for which inference finds another."),
    shape_signature=maybe(INTEGERS, "-1 marks a free dimension."),
    constant=FLAG,
    variable=FLAG,
    buffer=COUNT,
    stored_bytes=COUNT,
    first_values=maybe(many({}), "Up to five stored values. A complex value is a pair."),
    quantization=maybe(
        record(
            scheme=one_of("per-tensor per-channel blockwise multi-axis custom range-only unknown"),
            scales=many(FLOAT),
            zero_points=INTEGERS,
            axis=INTEGER,
            min=many(FLOAT),
            max=many(FLOAT),
            blocks=maybe(
                record(
                    scales_tensor=COUNT,
                    zero_points_tensor=about(INTEGER, "-1 means all zero."),
                    block_size=INTEGER,
                    block_shape=INTEGERS,
                    axes=INTEGERS,
                )
            ),
        )
    ),
    sparsity=maybe(record(traversal_order=INTEGERS, block_map=INTEGERS, levels=many(TEXT))),
    external=maybe(record(id=COUNT, group=TEXT, offset=COUNT, length=COUNT, packing=TEXT)),
)
PORT = record(
    position=maybe(COUNT, "In the subgraph's own order."),
    name=maybe(TEXT, "In the signature."),
    tensor=COUNT,
    tensor_name=TEXT,
    type=DTYPE,
    shape=maybe(INTEGERS, "Inferred."),
    shape_signature=maybe(INTEGERS),
    bytes=maybe(COUNT),
    unknown_reason=REASON,
    scale=maybe(FLOAT, "Only for per-tensor quantization."),
    zero_point=maybe(INTEGER),
)
SIZE = record(
    total_bytes=COUNT,
    external_bytes=about(COUNT, "Weights outside the file."),
    parts=many(
        record(label=TEXT, type=maybe(DTYPE), bytes=COUNT),
        "They sum to total_bytes. docs/report.md lists the labels.",
    ),
)
MACS = {"macs": maybe(COUNT, "For one run. Null if an op could not be counted."), "macs_at_least": COUNT}
COST = record(
    **MACS,
    unknown_reason=REASON,
    parameters=about(COUNT, "In the whole model; a buffer counts once."),
    subgraphs=many(
        record(
            index=COUNT,
            **MACS,
            op_macs=many(maybe(COUNT), "By op. A composite carries its body's."),
            op_parameters=many(COUNT),
            uncounted=many(record(op=COUNT, reason=TEXT)),
        )
    ),
)
FINDING = {
    "rule": about(TEXT, "A stable id, which `model-analyze explain` describes."),
    "severity": SEVERITY,
    "subgraph": COUNT,
    "op": maybe(COUNT),
    "op_name": maybe(TEXT),
    "tensor": maybe(COUNT),
    "message": TEXT,
    "fix": TEXT,
}
VERDICT = record(
    outcome=OUTCOME,
    release=about(TEXT, "What the rules were measured against."),
    ops_on_gpu=COUNT,
    ops_total=COUNT,
    macs_on_gpu=maybe(COUNT),
    macs_total=maybe(COUNT),
    transfer_bytes=maybe(COUNT, "What crosses between CPU and GPU inside the graph."),
    unknown_reason=REASON,
    subgraphs=many(
        record(
            index=COUNT,
            gpu_ops=many(COUNT, "If the model does not load: what the delegate would have claimed."),
            accepted_ops=many(COUNT, "One by one, before partitioning."),
            fp16_dequantize_ops=many(COUNT),
        )
    ),
    findings=many(
        record(
            **FINDING,
            found=maybe(TEXT),
            allowed=maybe(TEXT),
            backend=maybe(TEXT, "Set when it was seen on one back end only."),
        )
    ),
    causes=many(
        record(
            rule=TEXT,
            op_name=maybe(TEXT),
            severity=SEVERITY,
            finding_count=COUNT,
            ops_off_gpu=COUNT,
            macs_off_gpu=COUNT,
        ),
        "Findings by rule and kind of op, the worst first.",
    ),
)
PLAN = record(
    bytes=COUNT,
    lower_bound_bytes=about(COUNT, "Alive at the peak; no planner needs less."),
    peak_step=COUNT,
    steps=many(record(subgraph=COUNT, op=maybe(COUNT), live_bytes=COUNT)),
    buffers=many(
        record(
            subgraph=COUNT,
            tensor=maybe(COUNT, "Null for a kernel's scratch."),
            name=TEXT,
            bytes=COUNT,
            offset=COUNT,
            first_step=COUNT,
            last_step=COUNT,
            shares_tensor=maybe(COUNT, "The tensor that it overwrites in place."),
        )
    ),
)
ARENAS = {
    "arena_bytes": maybe(COUNT),
    "arena_at_least_bytes": COUNT,
    "persistent_bytes": maybe(COUNT),
    "heap_bytes": about(COUNT, "The most that one op is known to keep outside both arenas."),
    "unknown_reason": REASON,
    "unknown_op": maybe(COUNT),
}
MICRO_PROBLEMS = many(record(kind=TEXT, op_name=maybe(TEXT), count=COUNT, first=maybe(PLACE), message=TEXT))
MEMORY = record(
    litert=about(
        record(
            **ARENAS,
            weight_bytes=COUNT,
            unpacked_weights=many(record(kind=TEXT, tensors=COUNT, stored_bytes=COUNT, unpacked_bytes=COUNT)),
            assumptions=many(TEXT),
            subgraphs=many(record(index=COUNT, **ARENAS, plan=ref("plan"))),
        ),
        "The arenas at this level are those of subgraph 0.",
    ),
    micro=record(
        head_bytes=maybe(COUNT),
        tail_bytes=maybe(COUNT, "An estimate."),
        arena_bytes=maybe(COUNT, "The size to put in the code."),
        arena_at_least_bytes=COUNT,
        unknown_reason=REASON,
        pointer_bits=COUNT,
        derived=about(FLAG, "Whether the tail is derived from struct layouts rather than measured."),
        offline_tensors=COUNT,
        assumptions=many(TEXT),
        supported=maybe(FLAG, "Null if `unknown_support` lists something and `problems` nothing."),
        problems=MICRO_PROBLEMS,
        unknown_support=MICRO_PROBLEMS,
        plan=maybe(ref("plan")),
    ),
    gpu_estimate=keyed(
        record(
            weights_fp16_bytes=COUNT,
            weights_fp32_bytes=COUNT,
            activations_fp16_bytes=maybe(COUNT),
            activations_fp32_bytes=maybe(COUNT),
            unknown_reason=REASON,
            assumptions=many(TEXT),
        ),
        "For each GPU target that runs some of the model.",
    ),
)
OP_VERSION = record(op_name=TEXT, version=INTEGER, count=COUNT, first=PLACE, since=maybe(TEXT), unknown_reason=REASON)
REQUIREMENTS = record(
    min_runtime=maybe(TEXT, "The oldest TensorFlow Lite release that has every op version."),
    min_runtime_at_least=TEXT,
    unknown_reason=REASON,
    set_by=maybe(OP_VERSION),
    declared_min_runtime=maybe(TEXT, "What the converter wrote."),
    op_versions=many(OP_VERSION),
    custom_ops=many(record(name=TEXT, kind=TEXT, count=COUNT, subgraphs=many(COUNT), needs=TEXT)),
    precompiled=many(record(kind=TEXT, target=TEXT, ops=COUNT, needs=TEXT)),
)
TENSOR_CAUSE = record(tensor=COUNT, op=maybe(COUNT), reason=TEXT)
SHAPES = record(
    resized=FLAG,
    subgraphs=many(
        record(
            index=COUNT,
            changed=many(record(tensor=COUNT, shape=INTEGERS), "Inferred shapes that differ from the stored ones."),
            unknown=many(TENSOR_CAUSE, "Tensors whose size cannot be told."),
            dynamic=many(TENSOR_CAUSE, "Tensors that LiteRT sizes while running."),
            problems=many(record(kind=TEXT, op=maybe(COUNT), tensor=maybe(COUNT), message=TEXT)),
        )
    ),
)
CARD_PORTS = many(
    record(
        name=TEXT,
        description=TEXT,
        normalization=maybe(record(mean=many(FLOAT), std=many(FLOAT)), "The model takes (value - mean) / std."),
        files=many(TEXT, "Names in `attached_files`."),
    ),
    "In the order of subgraph 0.",
)
CARD = record(
    name=TEXT, description=TEXT, version=TEXT, author=TEXT, license=TEXT, inputs=CARD_PORTS, outputs=CARD_PORTS
)
ATTACHED_FILE = record(
    name=TEXT,
    kind=maybe(TEXT, "Such as TENSOR_AXIS_LABELS. Null if the model card does not declare the file."),
    description=TEXT,
    locale=TEXT,
    bytes=maybe(COUNT, "Null if it is declared, but not attached."),
    labels=maybe(COUNT, "The lines of a label file that could be read."),
)
CONVERSION = record(converter_version=TEXT, source=TEXT, optimizations=many(TEXT), custom_ops=FLAG, select_tf_ops=FLAG)

MODEL = record(
    source=TEXT,
    schema_version=COUNT,
    description=maybe(TEXT),
    metadata=many(record(name=TEXT, bytes=COUNT)),
    file_warnings=many(record(rule=TEXT, message=TEXT), "Faults in how the model is packaged."),
    model_card=maybe(CARD, "From TFLITE_METADATA."),
    attached_files=many(ATTACHED_FILE),
    conversion=maybe(CONVERSION, "From CONVERSION_METADATA."),
    metadata_problems=many(TEXT),
    interface=many(record(signature=maybe(TEXT), subgraph=COUNT, inputs=many(ref("port")), outputs=many(ref("port")))),
    op_counts=many(record(op_name=TEXT, count=COUNT), "Over all subgraphs, the most frequent first."),
    size=SIZE,
    cost=about(COST, "The MACs at this level are those of subgraph 0."),
    gpu=record(litert=ref("verdict"), classic=ref("verdict")),
    requirements=REQUIREMENTS,
    memory=MEMORY,
    shapes=SHAPES,
    subgraphs=many(
        record(
            index=COUNT,
            name=maybe(TEXT),
            inputs=many(COUNT),
            outputs=many(COUNT),
            operators=many(OPERATOR),
            tensors=many(TENSOR),
        ),
        "The graph as stored. It depends only on the model's own bytes.",
    ),
)
CHECKED_MODEL = record(
    source=TEXT,
    passed=FLAG,
    gpu=keyed(record(outcome=OUTCOME), "For each target that was checked."),
    checks=many(
        record(
            name=TEXT,
            passed=FLAG,
            figure=about({"type": ["integer", "string", "null"]}, "A budget's. If null, its finding says why."),
            limit={"type": ["integer", "string", "null"]},
        )
    ),
    findings=many(record(check=TEXT, status=one_of("fails allowed baseline advice"), **FINDING)),
)

OP_REF = record(subgraph=COUNT, index=COUNT, op=TEXT)
INPUTS_USED = keyed(TEXT, "Where each input's values came from.")
SEEN = {
    "subgraph": COUNT,
    "tensor": COUNT,
    "tensor_name": TEXT,
    "type": DTYPE,
    "slice": maybe(TEXT),
    "dequantized": FLAG,
    "shape": many(COUNT, "In the first run."),
    "count": COUNT,
    **dict.fromkeys(("min", "max", "mean", "std"), maybe(FLOAT, "Of the finite values; null if there is none.")),
    "nans": COUNT,
    "infinities": COUNT,
    "first_values": many({}),
}
RUN = {
    "prints": many(record(run=COUNT, message=maybe(TEXT), op=maybe(OP_REF), **SEEN)),
    "source": TEXT,
    "device": TEXT,
    "inputs": INPUTS_USED,
    "runs": COUNT,
    "outputs": many(record(name=TEXT, **SEEN)),
    "numeric_fault": maybe(
        record(sample=TEXT, op=maybe(OP_REF), clamped=FLAG, output=record(**SEEN), inputs=many(record(**SEEN)))
    ),
}
PROFILE = {
    **dict.fromkeys(("source", "device", "note"), TEXT),
    "inputs": INPUTS_USED,
    "peak_bytes": about(COUNT, "Inputs and activations, each once; no weights."),
    **dict.fromkeys(("new_bytes", "new_tensors"), about(COUNT, "Alive at the end: the inputs and the outputs.")),
    "kernel_names": many(TEXT),
    "time_ms": about(FLOAT, "The median of whole runs."),
    **dict.fromkeys(("warmup", "repeats", "folded_ops"), COUNT),
    "kernels": many(
        record(
            **OP_REF["properties"],
            device=TEXT,
            time_ms=FLOAT,
            **dict.fromkeys(("input_shapes", "output_shapes"), many(maybe(INTEGERS))),
            **dict.fromkeys(("bytes_added", "total_bytes", "tensors_added", "total_tensors"), COUNT),
        )
    ),
    "copies": many(record(to=TEXT, bytes=COUNT, subgraph=maybe(COUNT), tensor=maybe(COUNT), kernel=maybe(COUNT))),
}
TOLERANCE = record(relative=FLOAT, steps=COUNT)
DIFFERENCE = {
    "unit": about(one_of("steps relative share"), "What `error` measures."),
    "error": about(FLOAT, "The tolerance that it needs."),
    "largest_error": FLOAT,
    "differing": COUNT,
    "count": COUNT,
    **dict.fromkeys(("sqnr_db", "cosine", "top1_agreement"), maybe(FLOAT, "Null where it does not apply.")),
    "problem": maybe(TEXT, "A difference that no tolerance covers."),
}
PEAK = record(op=maybe(OP_REF), where=TEXT, tensor=COUNT, peak=FLOAT, headroom=FLOAT)
VALIDATE = {
    **dict.fromkeys(("source", "against"), TEXT),
    "mode": one_of("litert model fp16 recorded cpu"),
    "passed": FLAG,
    "inputs": INPUTS_USED,
    "runs": COUNT,
    "tolerance": TOLERANCE,
    "tolerance_needed": maybe(TOLERANCE, "Null if none would pass."),
    "outputs": many(record(name=TEXT, passed=FLAG, **DIFFERENCE)),
    "first_divergence": maybe(record(op=OP_REF, tensor=COUNT, sample=TEXT, **DIFFERENCE)),
    "layers": many(
        record(
            op=OP_REF,
            name=TEXT,
            reference_op=maybe(COUNT),
            matched_by=one_of("name structure"),
            total=record(**DIFFERENCE),
            added=maybe(record(**DIFFERENCE), "On exact inputs, without what the layer inherits."),
            clipping_rate=maybe(FLOAT),
        ),
        "The one that adds most error first.",
    ),
    "unmatched_ops": many(OP_REF),
    "fp16": maybe(
        record(
            first_overflow=maybe(PEAK),
            first_non_finite=maybe(OP_REF),
            peaks=many(PEAK),
            underflows=many(record(op=OP_REF, tensor=COUNT, name=TEXT, value=FLOAT, becomes=one_of("zero subnormal"))),
        )
    ),
    "time_ms": keyed(FLOAT, "By device, with --against cpu."),
    "notes": many(TEXT),
}


def document(title: str, definitions: dict[str, Schema], **fields: Schema) -> str:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        **record(format_version={"const": 1}, **fields),
        "$defs": definitions,
    }
    return json.dumps(schema, indent=1) + "\n"


def diff_document() -> str:
    def both(side: Schema, **fields: Schema) -> Schema:
        return record(old=side, new=side, **fields)

    regression = maybe(TEXT, "How it got worse.")
    change = both(
        maybe(record(subgraph=COUNT, index=maybe(COUNT, "Of the op, the tensor or the port."))),
        status=one_of("added removed changed unknown"),
        kind=one_of("signature input output op constant subgraph metadata"),
        name=TEXT,
        differences=many(both({}, aspect=TEXT, part=maybe(TEXT, "An operand, an option or a callee's role."))),
        signature=maybe(TEXT, "Of an input or an output."),
    )
    verdict = record(
        outcome=OUTCOME, ops_on_gpu=COUNT, ops_total=COUNT, macs_on_gpu=maybe(COUNT), macs_total=maybe(COUNT)
    )
    causes = many(record(rule=TEXT, op_name=maybe(TEXT), severity=SEVERITY, findings=COUNT, message=TEXT, fix=TEXT))
    figures = ("file_bytes", "parameters", "macs", "litert_arena_bytes", "micro_arena_bytes")
    return document(
        "model-analyze diff",
        {"change": change},
        old=TEXT,
        new=TEXT,
        changed=FLAG,
        passed=about(FLAG, "False if a condition given with --fail-on holds."),
        conditions=keyed(TEXT, "Each value of --fail-on that would fail, and why."),
        **dict.fromkeys(("interface", "subgraphs", "ops", "weights", "metadata"), many(ref("change"))),
        unchanged=record(ops=COUNT, weights=COUNT),
        figures=record(**dict.fromkeys(figures, both(maybe(COUNT), unknown_reason=REASON))),
        size=many(both(COUNT, label=TEXT), "The labels whose bytes changed."),
        gpu=keyed(both(verdict, new_causes=causes, resolved_causes=causes, regression=regression), "By target."),
        runtime=both(
            record(min_runtime=maybe(TEXT), unknown_reason=REASON, custom_ops=many(TEXT)), regression=regression
        ),
    )


def generate() -> Files:
    memory = record(source=TEXT, requirements=REQUIREMENTS, memory=MEMORY)
    shared = {"port": PORT, "verdict": VERDICT, "plan": PLAN}
    return {
        **{
            f"schema/{command}.schema.json": document(f"model-analyze {command}", {}, **fields)
            for command, fields in (("run", RUN), ("profile", PROFILE), ("validate", VALIDATE))
        },
        "schema/report.schema.json": document("model-analyze report", shared, models=many(MODEL), errors=ERRORS),
        "schema/memory.schema.json": document(
            "model-analyze memory", {"plan": PLAN}, models=many(memory), errors=ERRORS
        ),
        "schema/diff.schema.json": diff_document(),
        "schema/check.schema.json": document(
            "model-analyze check", {}, passed=FLAG, models=many(CHECKED_MODEL), errors=ERRORS
        ),
    }


if __name__ == "__main__":
    sys.exit(run_generator(generate, __doc__))
