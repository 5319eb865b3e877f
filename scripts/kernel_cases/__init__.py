"""The differential suite's cases: a module for each family, with a function `cases()` that yields them."""

from importlib import import_module
from pkgutil import iter_modules

from scripts.support.differential import Case

FAMILIES = tuple(module.name for module in iter_modules(__path__))


def family_cases(family: str) -> list[Case]:
    cases = list(import_module(f"{__name__}.{family}").cases())
    assert len({case.name for case in cases}) == len(cases), f"two cases of {family} have the same name"
    return cases
