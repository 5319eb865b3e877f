"""A short seeded run of each fuzzing harness, without atheris."""

import random
from importlib import import_module

import pytest

from model_analyzer import ModelError, load
from scripts.fuzz import HARNESSES, flatbuffer
from tests.support.models import control_flow

MUTANTS = {"flatbuffer": 150, "metadata": 100}


@pytest.mark.parametrize("name", HARNESSES)
def test_only_our_own_errors_come_out(name):
    harness, rng = import_module(f"scripts.fuzz.{name}"), random.Random(name)
    seeds = harness.seeds()
    for _ in range(MUTANTS.get(name, 300)):
        harness.feed(harness.mutate(rng.choice(seeds), rng))


def test_most_mutated_models_get_past_the_reader():
    rng, content, readable = random.Random(0), control_flow().build(), set()
    for _ in range(100):
        mutant = flatbuffer.mutate(content, rng)
        try:
            load(mutant)
        except ModelError:
            continue
        readable.add(mutant)
    assert len(readable) > 60
