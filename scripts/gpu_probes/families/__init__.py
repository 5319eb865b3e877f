"""The probes, by family of op."""

from scripts.gpu_probes.expression import Probe
from scripts.gpu_probes.families import (
    conversions,
    copies,
    elementwise,
    extremes,
    fused,
    graphs,
    layers,
    mixtures,
    movement,
    others,
    pairs,
    parts,
    reductions,
    versions,
)

FAMILIES = {
    module.__name__.rpartition(".")[2]: module.probes
    for module in (
        layers,
        elementwise,
        movement,
        reductions,
        versions,
        others,
        fused,
        graphs,
        pairs,
        parts,
        mixtures,
        conversions,
        copies,
        extremes,
    )
}


def probes_of(family: str) -> dict[str, Probe]:
    """By name. Sweeps overlap, so a probe may come up twice."""
    return {probe.name: probe for probe in FAMILIES[family]()}
