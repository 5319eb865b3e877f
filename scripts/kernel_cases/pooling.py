"""Pooling."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D", each=5)
def pool(t: Trial) -> None:
    height, width, padding = t.between(2, 7), t.between(2, 7), t.pick("SAME", "VALID")
    overhang = 2 * (padding == "SAME")
    t.apply(
        [t.pick(t.data, t.data, t.awkward_data)((t.between(1, 2), height, width, t.between(1, 2)))],
        padding=padding,
        filter_height=t.pick(2, t.between(1, height + overhang)),
        filter_width=t.pick(2, t.between(1, width + overhang)),
        stride_h=t.between(1, 3),
        stride_w=t.between(1, 3),
        fused_activation_function=t.pick("NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"),
    )
