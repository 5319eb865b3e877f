"""The rule table. Its sections are joined in order, so an op's first finding is the one that the delegate logs."""

from functools import cache
from typing import NamedTuple

from model_analyzer.analysis.gpu.catalog import CATALOG, REFUSED, UNKNOWN
from model_analyzer.analysis.gpu.constraint import Constraint
from model_analyzer.analysis.gpu.table import acceptance

EVERY_OP = "*"


class OpRules(NamedTuple):
    to_accept: tuple[Constraint, ...]
    once_placed: tuple[Constraint, ...]  # checked only on ops that go to the GPU


@cache
def rules_for(target: str) -> dict[str, OpRules]:
    """By `table_key`, for the ops that the target implements: those with a row in the acceptance section."""
    by_op: dict[str, list[Constraint]] = {
        op: [] for row in acceptance.ROWS if target in row.targets for op in row.ops.split() if op != EVERY_OP
    }
    for row in acceptance.ROWS:
        if target in row.targets:
            for op in by_op if row.ops == EVERY_OP else by_op.keys() & row.ops.split():
                by_op[op] += row.constraints
    return {op: _by_stage(constraints) for op, constraints in by_op.items()}


def _by_stage(constraints: list[Constraint]) -> OpRules:
    early: list[Constraint] = []
    late: list[Constraint] = []
    for constraint in constraints:
        (early if CATALOG[constraint.rule].effect in (REFUSED, UNKNOWN) else late).append(constraint)
    return OpRules(tuple(early), tuple(late))
