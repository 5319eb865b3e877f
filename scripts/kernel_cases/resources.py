"""Variables and hash tables."""

from collections.abc import Iterator

from scripts.support.differential import Case
from scripts.support.drafting import Draft


def _variables(dtype: str) -> Case:
    """Three variables, whose names differ in one part each; the first is then overwritten."""
    draft = Draft(f"variables {dtype}")
    graph, shape = draft.graph, (2, 3)

    def handle(container: str, name: str) -> int:
        index = graph.tensor((), "RESOURCE")
        graph.op("VAR_HANDLE", [], [index], container=container, shared_name=name)
        return index

    names = [("", "a"), ("", "b"), ("c", "a")]
    for name in [*names, names[0]]:
        graph.op("ASSIGN_VARIABLE", [handle(*name), draft.input(shape, dtype)], [])
    for name in names:
        graph.op("READ_VARIABLE", [handle(*name)], [draft.output(dtype, shape)])
    return draft.case([draft.random(shape, dtype) for _ in draft.feeds])


def _table(key_type: str, value_type: str) -> Case:
    draft = Draft(f"table of {key_type}")
    graph = draft.graph
    keys, handle = draft.random((6,), key_type), graph.tensor((1,), "RESOURCE")
    keys[4] = keys[1]
    graph.op("HASHTABLE", [], [handle], table_id=7, key_dtype=key_type, value_dtype=value_type)
    graph.op("HASHTABLE_SIZE", [handle], [draft.output("INT64")])
    for imported in (graph.constant(keys, key_type), draft.weights((6,), key_type)):
        graph.op("HASHTABLE_IMPORT", [handle, imported, draft.weights((6,), value_type)], [])
    wanted = draft.feed([keys, draft.random((6,), key_type)], key_type, shape_signature=(-1, -1))
    graph.op("HASHTABLE_FIND", [handle, wanted, draft.weights((1,), value_type)], [draft.output(value_type)])
    graph.op("HASHTABLE_SIZE", [handle], [draft.output("INT64")])
    return draft.case([keys[::-1].copy().reshape(3, 2)])


def cases() -> Iterator[Case]:
    yield from map(_variables, ("FLOAT32", "INT8", "INT32", "INT64", "BOOL", "COMPLEX64"))
    yield _table("STRING", "INT64")
    yield _table("INT64", "STRING")
