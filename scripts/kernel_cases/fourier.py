"""The Fourier transform, of inputs that fit, are cropped and are padded."""

from collections.abc import Iterator
from itertools import product

from scripts.support.differential import Case
from scripts.support.drafting import Draft


def cases() -> Iterator[Case]:
    for shape, lengths in product(((4, 8), (2, 3, 1, 11), (2, 7, 3)), ((4, 8), (1, 16), (2, 2), (8, 4))):
        draft = Draft(f"RFFT2D {shape} {lengths}")
        inputs = [
            draft.input(shape),
            draft.feed(lengths, "INT32") if len(shape) == 3 else draft.graph.constant(lengths),
        ]
        draft.graph.op("RFFT2D", inputs, [draft.output("COMPLEX64")])
        yield draft.case()
