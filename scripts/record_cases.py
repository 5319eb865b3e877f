"""Record the differential suite and ResNet-50 with LiteRT's outputs, for `scripts.gpu_suite`.

LiteRT's float results vary in the last bits between processors, so --check holds on the recording machine only.
The tests check instead that the recording covers every kernel and passes.
"""

import sys

from scripts.gpu_suite import CASES, RESNET
from scripts.kernel_cases import FAMILIES, family_cases
from scripts.support import resnet50
from scripts.support.differential import Case, Runs
from scripts.support.generated import Files, run_generator
from scripts.support.recorded_cases import pack_cases
from scripts.support.reference import reference_outputs


def with_outputs(cases: list[Case]) -> list[tuple[Case, Runs]]:
    recorded = []
    for case, expected in zip(cases, reference_outputs(cases), strict=True):
        if isinstance(expected, str):
            sys.exit(f"{case.name}: {expected}")
        recorded.append((case, expected))
    return recorded


def generate() -> Files:
    graph = resnet50.build_graph()
    ((_, logits),) = with_outputs([Case("ResNet-50", resnet50.with_weights(graph), [[resnet50.images(1)]])])
    return {
        CASES: pack_cases(with_outputs([case for family in FAMILIES for case in family_cases(family)])),
        RESNET: pack_cases([(Case("ResNet-50", graph, []), logits)]),
    }


if __name__ == "__main__":
    sys.exit(run_generator(generate, __doc__))
