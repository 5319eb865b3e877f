"""The parts from which the rule table is made."""

from collections.abc import Callable, Set
from functools import partial
from typing import Any, NamedTuple

from model_analyzer.analysis.gpu.view import GraphView
from model_analyzer.graph import Operator, Tensor


class Found(NamedTuple):
    """What broke a constraint."""

    what: str
    tensor: Tensor | None = None


Check = Callable[[Operator, GraphView], Found | None]


class Constraint(NamedTuple):
    rule: str  # an id in the catalog, which says what follows from breaking it
    check: Check
    wording: str
    limits: dict[str, Any]

    @property
    def requirement(self) -> str:
        return self.wording.format_map({name: _in_words(limit) for name, limit in self.limits.items()})

    def under(self, rule: str) -> "Constraint":
        """The same requirement where breaking it has another effect."""
        return self._replace(rule=rule)


class Row(NamedTuple):
    ops: str  # separated by spaces: builtin names, custom:NAME and composite:NAME. "* A B" is all but A and B.
    targets: tuple[str, ...]
    constraints: tuple[Constraint, ...]

    def select(self, implemented: Set[str]) -> Set[str]:
        named = set(self.ops.split())
        return implemented - named if "*" in named else implemented & named


def row(ops: str, targets: tuple[str, ...], *constraints: Constraint) -> Row:
    return Row(ops, targets, constraints)


def constraint(rule: str, wording: str) -> Callable[[Callable[..., Found | None]], Callable[..., Constraint]]:
    """Calling the decorated check binds its keywords, which also fill the gaps in `wording`."""

    def decorate(check: Callable[..., Found | None]) -> Callable[..., Constraint]:
        return lambda **limits: Constraint(rule, partial(check, **limits) if limits else check, wording, limits)

    return decorate


def _in_words(limit: Any) -> str:
    if not isinstance(limit, tuple | frozenset | range):
        return str(limit)
    *rest, last = map(str, sorted(limit))
    return f"{', '.join(rest)} or {last}" if rest else last
