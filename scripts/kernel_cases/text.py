"""N-grams and locality-sensitive hashes."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from scripts.support.differential import Case
from scripts.support.drafting import Draft

_TEXTS = (b"the quick  brown\tfox jumps\nover it ", b" one space first of all", b"  two spaces first", b" a", b"a b")


def cases() -> Iterator[Case]:
    for size, skip, include_all in product((1, 2, 3), (0, 2), (False, True)):
        draft = Draft(f"SKIP_GRAM {size} {skip} {include_all}")
        inputs, outputs = [draft.feed([_TEXTS[0]], "STRING")], [draft.output("STRING")]
        draft.graph.op(
            "SKIP_GRAM", inputs, outputs, ngram_size=size, max_skip_size=skip, include_all_ngrams=include_all
        )
        yield draft.case(*([np.array([text], object)] for text in _TEXTS[1:]))
    items = (("INT32", (5,), 32), ("FLOAT32", (4, 20), 5), ("UINT8", (3, 15), 31))
    for kind, is_weighted, (dtype, shape, bits) in product(("SPARSE", "DENSE"), (False, True), items):
        draft = Draft(f"LSH_PROJECTION {kind} {is_weighted} {dtype}")
        inputs = [draft.weights((3, bits)), draft.input(shape, dtype), *[draft.weights(shape[:1])] * is_weighted]
        draft.graph.op("LSH_PROJECTION", inputs, [draft.output("INT32")], type=kind)
        yield draft.case()
