"""Non-maximum suppression and SSD post-processing, with scores that tie."""

from collections.abc import Iterator
from itertools import product

from flatbuffers import flexbuffers

from scripts.support.differential import Case
from scripts.support.drafting import Draft


def _suppression(sigma: float | None, count: int, limit: int, overlap: float) -> Case:
    draft = Draft(f"suppression {sigma} {count} {limit} {overlap}")
    inputs = [
        draft.feed(draft.rng.integers(0, 9, (count, 4)) / 8, "FLOAT32"),
        draft.feed(draft.rng.integers(0, 12, count) / 12, "FLOAT32"),
        draft.feed(limit, "INT32") if count % 2 else draft.graph.constant(limit),
        *(draft.feed(number, "FLOAT32") for number in (overlap, 0.25, sigma) if number is not None),
    ]
    outputs = ("INT32", "INT32") if sigma is None else ("INT32", "FLOAT32", "INT32")
    draft.graph.op(f"NON_MAX_SUPPRESSION_V{len(inputs) - 1}", inputs, [draft.output(dtype) for dtype in outputs])
    return draft.case()


def _ssd(box_type: str, score_type: str, is_regular: bool, per_box: int) -> Case:
    """Sized so that LiteRT writes every slot of its outputs."""
    draft, count, classes = Draft(f"SSD {box_type} {score_type} {is_regular} {per_box}"), 30, 7

    def operand(shape: tuple[int, ...], dtype: str, scale: float, zero_point: int) -> int:
        levels = draft.rng.integers(1, 16, shape) * 16
        if dtype == "UINT8":
            return draft.feed(levels, dtype, scale=scale, zero_point=zero_point)
        return draft.feed((levels - zero_point) * scale, dtype)

    inputs = [
        operand((1, count, 3 + per_box), box_type, 0.02, 128),
        operand((1, count, classes + per_box % 2), score_type, 1 / 256, 3),
        operand((count, 4), box_type, 1 / 256, 0),
    ]
    options = {
        **{"max_detections": 20 if is_regular else 6, "max_classes_per_detection": per_box, "num_classes": classes},
        **{"use_regular_nms": is_regular, "detections_per_class": 2 if box_type == "UINT8" else 5},
        **{"nms_score_threshold": 0.4, "nms_iou_threshold": 0.2},
        **{"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0},
    }
    outputs = [draft.output() for _ in range(4)]
    draft.graph.custom_op("TFLite_Detection_PostProcess", inputs, outputs, bytes(flexbuffers.Dumps(options)))
    return draft.case()


def cases() -> Iterator[Case]:
    sizes = ((40, 12, 0.3), (25, 30, 0.5), (30, 8, 1.0), (3, 1, 0.5), (0, 2, 0.5))
    yield from (_suppression(sigma, *size) for sigma, size in product((None, 0.0, 0.4), sizes))
    modes = ((True, 1), (False, 1), (False, 2), (False, 4))
    for box_type, score_type, mode in product(("FLOAT32", "UINT8"), ("FLOAT32", "UINT8"), modes):
        yield _ssd(box_type, score_type, *mode)
