"""Checks a set of models."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from model_analyzer.analysis.gate.baseline import Accepted
from model_analyzer.analysis.gate.evaluate import evaluate
from model_analyzer.analysis.gate.policy import Policy
from model_analyzer.analysis.gate.result import CheckResult, ModelCheck
from model_analyzer.errors import ModelError, UsageError
from model_analyzer.files import real_file, refuse_overwriting
from model_analyzer.gating.baseline_file import model_key, read_baseline, write_baseline
from model_analyzer.gating.discovery import find_models
from model_analyzer.gating.settings_file import SettingsFile
from model_analyzer.graph import Model
from model_analyzer.reader.entries import Unreadable
from model_analyzer.reader.source import IN_MEMORY, STANDARD_INPUT, Source, all_opened

_NAMELESS = (IN_MEMORY, STANDARD_INPUT)


def expand(sources: Sequence[Source]) -> list[Source]:
    """Folders become the models in them. Finding none is an error, as an empty check would pass."""
    models: list[Source] = []
    seen: set[str] = set()
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            models.append(source)
            continue
        path = os.fsdecode(source)
        found = list(find_models(path)) if os.path.isdir(path) else [path]
        if not found:
            raise ModelError(f"{path}: no model found in this folder. Check the path, or export the models first.")
        models += [path for path in found if os.path.normpath(path) not in seen]
        seen.update(map(os.path.normpath, found))
    if not models:
        raise UsageError("no model was given")
    return models


def run_check(
    models: Sequence[Source], settings: Mapping[str, Any], file: SettingsFile, new_baseline: str | None = None
) -> CheckResult:
    """`settings` are parsed, and win over those of `file`. With `new_baseline`, today's findings are written there."""
    if new_baseline is not None:
        refuse_overwriting(new_baseline, (model for model in models if isinstance(model, str)))
    checked: list[ModelCheck] = []
    unreadable: list[tuple[str, str]] = []
    today = {}
    read_once = cache(read_baseline)
    for entry, is_alone in _entries(models):
        if isinstance(entry, Unreadable):
            unreadable.append(entry)
            continue
        name = entry.source
        policy = Policy(**(file.for_model(None if name in _NAMELESS else name) | dict(settings)))
        accepted: Accepted | None = {} if new_baseline is None else None
        if policy.baseline is not None and new_baseline is None:
            accepted = _accepted(name, read_once(policy.baseline), policy.baseline, is_alone=is_alone)
        try:
            result, today[name] = evaluate(entry, policy, accepted)
            checked.append(result)
        except ModelError as error:
            unreadable.append((name, str(error)))
        except UsageError as error:  # such as an input name that this model lacks
            if is_alone:
                raise
            unreadable.append((name, f"{name}: {error}"))
    if new_baseline is not None:
        _update_baseline(new_baseline, checked, today)
    return CheckResult(tuple(checked), tuple(unreadable))


def _entries(sources: Sequence[Source]) -> Iterator[tuple[Model | Unreadable, bool]]:
    """Each model, and whether it is the only one. One file is open at a time."""
    for source in sources:
        with all_opened(source) as entries:
            yield from ((entry, len(sources) == len(entries) == 1) for entry in entries)


def _accepted(name: str, baseline: Mapping[str, Accepted], path: str, *, is_alone: bool) -> Accepted:
    if is_alone and len(baseline) == 1:  # The one model may have been renamed, or be passed as bytes.
        (recorded,) = baseline
        if name in _NAMELESS or not os.path.exists(real_file(os.path.join(os.path.dirname(path), recorded))):
            return baseline[recorded]
    return baseline.get(model_key(name, path), {})


def _update_baseline(path: str, checked: Sequence[ModelCheck], today: Mapping[str, Accepted]) -> None:
    """What was not checked this time, a model or a target, keeps its entries."""
    if not checked:
        return
    models = read_baseline(path) if os.path.exists(path) and os.path.getsize(path) else {}
    for model in checked:
        key, names = model_key(model.source, path), {check.name for check in model.checks}
        kept = {kind: labels for kind, labels in models.get(key, {}).items() if kind[0] not in names}
        models[key] = kept | dict(today[model.source])
    write_baseline(path, models)
