"""Moving blocks between axes."""

import numpy as np

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def depth_blocks(t: Trial) -> None:
    block = t.between(2, 3)
    factors = (1, block, block, 1) if t.op == "SPACE_TO_DEPTH" else (1, 1, 1, block * block)
    t.apply([t.data(np.multiply(t.shape(4, 2), factors).tolist())], block_size=block)


@TRIALS.of("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def batch_blocks(t: Trial) -> None:
    axes, (batch, channels) = t.between(1, 2), t.shape(2, 2)
    block, steps = np.array(t.shape(axes, 3)), np.array(t.shape(axes, 2)) + 1
    margins = t.rng.integers(0, block[:, None] + (0, 1))
    if t.op == "SPACE_TO_BATCH_ND":
        shape = (batch, *block * steps - margins.sum(axis=1), channels)
    else:
        shape = (batch * block.prod(), *steps, channels)
    t.apply([t.data(shape), t.operand(block), t.operand(margins)])
