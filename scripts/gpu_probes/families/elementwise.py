"""Ops that work on each element: ranks, types, constant operands and broadcasting."""

from collections.abc import Iterator
from itertools import permutations, product

from scripts.gpu_probes.expression import Probe, Shape, Value, const, feed, half, op, probe, repeated, x
from scripts.gpu_probes.families.samples import ACTIVATIONS, IMAGE, KINDS, QUANTIZED, RANKS_0_TO_5

UNARY = (
    *("ABS", "CEIL", "COS", "ELU", "EXP", "FLOOR", "GELU", "HARD_SWISH", "LOG", "LOGISTIC", "NEG", "RELU", "RELU6"),
    *("RELU_0_TO_1", "RELU_N1_TO_1", "LEAKY_RELU", "ROUND", "RSQRT", "SIGN", "SIN", "SQRT", "SQUARE", "TANH"),
)
ARITHMETIC = (
    *("ADD", "MUL", "SUB", "DIV", "MAXIMUM", "MINIMUM", "POW", "SQUARED_DIFFERENCE"),
    *("FLOOR_DIV", "FLOOR_MOD", "ATAN2"),
)
COMPARISONS = ("EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL")

# For each shape, some that it can be broadcast with.
_PARTNERS: dict[Shape, tuple[Shape, ...]] = {
    (): ((),),
    (1,): ((1,), ()),
    (6,): ((), (1,), (6,)),
    (1, 6): ((), (6,), (1, 6), (1, 1)),
    (3, 6): ((), (1,), (6,), (1, 6), (3, 1), (3, 6)),
    (3, 1): ((6,), (1, 6)),
    (1, 5, 6): ((), (6,), (1, 6), (5, 6), (5, 1), (1, 1, 6), (1, 5, 1), (1, 5, 6)),
    (3, 5, 6): ((6,), (5, 6), (1, 1, 6), (1, 5, 6), (3, 1, 6), (3, 5, 1), (3, 5, 6)),
    (1, 5, 1): ((6,), (1, 1, 6)),
    IMAGE: ((), (6,), (1, 1), (1, 6), (5, 6), (4, 1, 1), (4, 5, 6), (1, 5, 6), (1, 1, 1, 6), (1, 4, 5, 1), IMAGE),
    (1, 4, 1, 6): ((1, 1, 5, 6), (1, 4, 5, 1)),
    (3, 4, 5, 6): ((6,), (5, 6), (4, 5, 6), (1, 1, 5, 6), (3, 1, 1, 6), (3, 1, 5, 6), IMAGE, (3, 4, 5, 6)),
    (3, 4, 3, 6): ((3, 6),),
    (1, 3, 4, 5, 6): ((6,),),
}
_PAIRS = [(shape, partner) for shape, partners in _PARTNERS.items() for partner in partners]


def probes() -> Iterator[Probe]:
    for values in (_unary(), _binary(), _broadcasts(), _conversions(), _masks(), _selects(), _prelu()):
        yield from map(probe, values)


def _unary() -> Iterator[Value]:
    for name in UNARY:
        for shape in RANKS_0_TO_5 if name in ("ABS", "RELU", "HARD_SWISH") else ((), (6,), IMAGE):
            yield op(name, x(shape))
        yield from (op(name, feed(IMAGE, kind)) for kind in ("f16", "q8", "q16", "i32"))
        yield op("ADD", x(IMAGE), op(name, const(IMAGE)))
    yield op("GELU", x(IMAGE), approximate=True)
    yield op("LEAKY_RELU", op("NEG", x(IMAGE)), alpha=0.25)
    yield op("RELU", x(IMAGE, "p8", axis=3), kind="q8")
    yield op("RELU", x((1, 0, 6)))
    yield op("LOGICAL_NOT", x(IMAGE, "bool"))


def _binary() -> Iterator[Value]:
    for name in (*ARITHMETIC, "GREATER", "EQUAL"):
        for kind in ("f32", *KINDS) if name in ("ADD", "MAXIMUM", "EQUAL") else ("f32", "f16", "q8", "q16", "i32"):
            result = "bool" if name in COMPARISONS else None
            for second in (feed(IMAGE, kind), const((), kind), const((6,), kind), const(IMAGE, kind)):
                yield op(name, feed(IMAGE, kind), second, kind=result)
    for name in ARITHMETIC:
        twice = x(IMAGE)
        yield op(name, twice, twice)
        yield op("ADD", x(IMAGE), op(name, const(IMAGE), const((6,))))
        yield op(name, x(IMAGE), half((6,)))
    for name in ARITHMETIC[:4]:
        for activation in ACTIVATIONS:
            yield op(name, x(IMAGE), const((6,), signed=name != "DIV"), fused_activation_function=activation)
    for name, kind in (("LOGICAL_AND", "bool"), ("LOGICAL_OR", "bool"), ("BITWISE_XOR", "i32"), ("RIGHT_SHIFT", "i32")):
        yield from (op(name, x(IMAGE, kind), other) for other in (x(IMAGE, kind), const((), kind), const(IMAGE, kind)))
    for name, kind in product(("ADD", "MUL"), ("q8", "q16", "i32")):
        yield op(name, feed(IMAGE, kind), feed(IMAGE, kind), fused_activation_function="RELU")
    for name in ("ADD", "SUB"):
        yield op(name, feed(IMAGE, "q16"), op("QUANTIZE", x(IMAGE), kind="w16"), pot_scale_int16=False)
    yield op("ABS", feed(IMAGE, "q16"), kind="w16")
    for name, kind in product(("ADD", "SUB"), ("q8", "q16")):  # The converter gives a constant of zeros this scale.
        yield op(name, const((6,), kind, scale=0.0), feed(IMAGE, kind), pot_scale_int16=False)
    for count in (2, 3):
        yield op("ADD_N", *(x(IMAGE) for _ in range(count)))
    yield op("ADD_N", x(IMAGE), const(IMAGE))
    yield op("ADD_N", x(IMAGE, "i32"), x(IMAGE, "i32"))


def _broadcasts() -> Iterator[Value]:
    for shape, partner in _PAIRS:
        for name in ("ADD", "SUB"):
            for first, second in ((x(shape), x(partner)), (x(shape), const(partner)), (const(shape), x(partner))):
                yield op(name, first, second)
                if name == "SUB" or first.data is second.data:
                    yield op(name, second, first)
        yield op("MUL", x(shape), x(partner))
        yield op("MUL", x(shape), const(partner))
        yield op("ADD", x(shape, "i32"), const(partner, "i32"))
    for shape in ((6,), (3, 6), (3, 5, 6)):
        yield op("SUB", repeated(shape), x(shape))
    for shape, partner in _PAIRS[::5]:
        yield op("MAXIMUM", x(partner), x(shape))
        yield op("MAXIMUM", x(shape), const(partner))
        yield op("MUL", x(partner), x(shape))
        yield op("MUL", const(shape), x(partner))
        yield op("GREATER", x(shape, "q8"), x(partner, "q8"), kind="bool")
        yield op("GREATER", x(shape), x(partner), kind="bool")
        yield op("GREATER", x(shape), const(partner), kind="bool")
        yield op("ADD", x(shape, "q8"), const(partner, "q8"))
        yield op("MUL", x(shape, "q8"), x(partner, "q8"))
        yield op("MUL", x(shape), half(partner))


def _conversions() -> Iterator[Value]:
    for source, result in permutations(("f32", "f16", "i8", "u8", "i16", "i32", "i64", "bool"), 2):
        yield op("CAST", x(IMAGE, source), kind=result)
    yield from (op("CAST", x(shape, "i32"), kind="f32") for shape in RANKS_0_TO_5)
    yield op("CAST", x(IMAGE))
    yield op("CAST", x(IMAGE, "q8"), kind="f32")
    yield op("ADD", x(IMAGE), op("CAST", const(IMAGE, "i32"), kind="f32"))
    for kind in QUANTIZED:
        yield from (op("QUANTIZE", feed(IMAGE, source), kind=kind) for source in ("f32", *QUANTIZED))
        yield op("DEQUANTIZE", feed(IMAGE, kind), kind="f32")
    for shape in RANKS_0_TO_5:
        yield op("DEQUANTIZE", op("QUANTIZE", x(shape), kind="q8"), kind="f32")
        yield op("ADD", x(shape), op("DEQUANTIZE", const(shape, "q8"), kind="f32"))
    for kind in ("p8", "qu8", "q16", "q4"):
        yield op("ADD", x(IMAGE), op("DEQUANTIZE", const(IMAGE, kind), kind="f32"))
    yield op("DEQUANTIZE", x(IMAGE, "f16"), kind="f32")
    yield op("DEQUANTIZE", x((3, 6), "p8"), kind="f32")
    yield op("QUANTIZE", x((3, 6)), kind="p8")
    yield op("ADD", x(IMAGE, "q8"), op("QUANTIZE", const(IMAGE), kind="q8"))
    yield op("BITCAST", x(IMAGE), kind="i32")
    yield op("BITCAST", x((3, 6), "i32"), kind="u8", out=(3, 6, 4))


def _masks() -> Iterator[Value]:
    def mask(name: str = "GREATER", kind: str = "f32") -> Value:
        return op(name, x(IMAGE, kind), x(IMAGE, kind), kind="bool")

    for name in COMPARISONS:
        yield op("NEG", op("CAST", mask(name), kind="f32"))
    for kind in ("f32", "i32"):
        yield op("CAST", mask(), kind=kind)
        yield op("NEG", op("CAST", mask(kind="i32"), kind=kind))
    yield op("NEG", op("CAST", x(IMAGE, "bool"), kind="f32"))
    yield op("NEG", op("CAST", op("LOGICAL_AND", mask(), mask("LESS")), kind="f32"))
    yield op("NEG", op("CAST", op("LOGICAL_NOT", mask()), kind="f32"))
    yield op("SELECT", mask(), x(IMAGE), x(IMAGE), kind="f32")
    yield op("SELECT_V2", mask(), x(IMAGE), const(()), kind="f32")
    yield op("SELECT", mask(), x(IMAGE, "q8"), x(IMAGE, "q8"), kind="q8")
    shared = mask()
    yield op("SUB", op("CAST", shared, kind="f32"), op("SELECT", shared, x(IMAGE), x(IMAGE), kind="f32"))
    cast = op("CAST", mask(), kind="f32")
    yield op("SUB", op("NEG", cast), cast)
    twice = x(IMAGE)
    yield op("SELECT", op("NOT_EQUAL", twice, twice, kind="bool"), x(IMAGE), twice, kind="f32")
    yield op("NEG", op("CAST", op("LESS", const(IMAGE), const(()), kind="bool"), kind="f32"))


def _selects() -> Iterator[Value]:
    for shape in RANKS_0_TO_5:
        yield op("SELECT", x(shape, "bool"), x(shape), x(shape), kind="f32")
        yield op("SELECT_V2", const(shape, "bool"), x(shape), x(shape), kind="f32")
        for other in (const(shape), const(()), x(()), const((1,) * len(shape)), x(shape[-1:])):
            yield op("SELECT_V2", x(shape, "bool"), x(shape), other, kind="f32")
            yield op("SELECT_V2", x(shape, "bool"), other, x(shape), kind="f32")
        yield op("SELECT_V2", x(shape, "bool"), const(()), const((1,)), kind="f32")
    for shape, partner in _PAIRS[6::2]:
        yield op("SELECT_V2", x(partner, "bool"), x(shape), const(()), kind="f32")
        yield op("SELECT_V2", const(partner, "bool"), x(shape), const(()), kind="f32")
    for shape in ((1,), IMAGE):
        yield op("SELECT_V2", x(shape, "bool"), x((1,)), const(()), kind="f32")
        yield op("SELECT_V2", x(shape, "bool"), const(()), x((1,)), kind="f32")
    twice = x(IMAGE)
    yield op("SELECT", x(IMAGE, "bool"), twice, twice, kind="f32")
    yield op("SELECT_V2", x((5, 6), "bool"), x((1, 5, 6)), x((1, 5, 6)), kind="f32")
    yield op("SELECT", x((3,), "bool"), x((3, 5, 6)), x((3, 5, 6)), kind="f32", out=(3, 5, 6))
    yield op("SELECT_V2", x(IMAGE, "bool"), x(IMAGE), half(()), kind="f32")
    for kind in KINDS:
        yield op("SELECT", x(IMAGE, "bool"), feed(IMAGE, kind), feed(IMAGE, kind), kind=kind)
        yield op("SELECT_V2", x(IMAGE, "bool"), feed(IMAGE, kind), const((), kind), kind=kind)


def _prelu() -> Iterator[Value]:
    for shape, partner in _PAIRS:
        yield op("PRELU", op("NEG", x(shape)), const(partner))
    yield op("PRELU", x(IMAGE), x((6,)))
    yield op("PRELU", x(IMAGE), half((1, 1, 6)))
    yield op("PRELU", x(IMAGE, "q8"), const((1, 1, 6), "q8"))
