"""Checks a set of models."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from model_analyzer.analysis.gate.baseline import Accepted
from model_analyzer.analysis.gate.evaluate import evaluate
from model_analyzer.analysis.gate.policy import Policy
from model_analyzer.analysis.gate.result import CheckResult, ModelCheck
from model_analyzer.errors import ModelError, UsageError
from model_analyzer.files import refuse_overwriting
from model_analyzer.gating.baseline_file import model_key, read_baseline, write_baseline
from model_analyzer.gating.discovery import find_models
from model_analyzer.gating.settings_file import SettingsFile
from model_analyzer.graph import Model
from model_analyzer.reader.source import IN_MEMORY, Source, opened


class _Job(NamedTuple):
    source: Source
    name: str
    policy: Policy
    accepted: Accepted | None  # None while writing a baseline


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
    unreadable = []
    today = {}
    for job in list(_jobs(models, settings, file, writing=new_baseline is not None)):
        try:
            with opened(job.source) as model:
                result, today[job.name] = evaluate(model, job.policy, job.accepted)
            checked.append(result)
        except ModelError as error:
            unreadable.append((job.name, str(error)))
        except UsageError as error:  # such as an input name that this model lacks
            if len(models) == 1:
                raise
            unreadable.append((job.name, f"{job.name}: {error}"))
    if new_baseline is not None:
        _update_baseline(new_baseline, checked, today)
    return CheckResult(tuple(checked), tuple(unreadable))


def _jobs(
    models: Sequence[Source], settings: Mapping[str, Any], file: SettingsFile, *, writing: bool
) -> Iterator[_Job]:
    read_once = cache(read_baseline)
    for source in models:
        name = source if isinstance(source, str) else source.source if isinstance(source, Model) else IN_MEMORY
        policy = Policy(**(file.for_model(None if name == IN_MEMORY else name) | dict(settings)))
        accepted: Accepted = {}
        if policy.baseline is not None and not writing:
            baseline, key = read_once(policy.baseline), model_key(name, policy.baseline)
            if len(baseline) == len(models) == 1:  # The one model may have been renamed, or be passed as bytes.
                (recorded,) = baseline
                is_gone = not os.path.exists(os.path.join(os.path.dirname(policy.baseline), recorded))
                key = recorded if is_gone or name == IN_MEMORY else key
            accepted = baseline.get(key, {})
        yield _Job(source, name, policy, None if writing else accepted)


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
