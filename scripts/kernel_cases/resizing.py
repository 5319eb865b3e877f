"""Image resizing."""

from scripts.support.trials import Trial, Trials

TRIALS = Trials()
cases = TRIALS.cases


@TRIALS.of("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", each=5)
def resize(t: Trial) -> None:
    align_corners = t.pick(True, False, False)
    half_pixel_centers = t.pick(True, False) and not (align_corners and t.op == "RESIZE_BILINEAR")
    inputs = [t.data((t.between(1, 2), *t.shape(2, 6), t.between(1, 2))), t.operand(t.shape(2, 9))]
    t.apply(inputs, align_corners=align_corners, half_pixel_centers=half_pixel_centers)
