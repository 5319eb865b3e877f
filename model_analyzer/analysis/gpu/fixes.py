"""Advice for one rule on particular ops. It replaces the catalog's general advice."""

_ADVICE: dict[str, dict[str, str]] = {}

FIXES_BY_OP = {(rule, op): fix for rule, fixes in _ADVICE.items() for ops, fix in fixes.items() for op in ops.split()}
