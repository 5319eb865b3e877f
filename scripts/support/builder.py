"""Builds small TFLite models through LiteRT's own bindings, so that nothing here depends on our reader.

model = ModelBuilder()
graph = model.subgraph()
x = graph.input((1, 4))
y = graph.tensor((1, 4))
graph.op("ADD", [x, graph.constant(np.ones(4, np.float32))], [y], fused_activation_function="RELU")
graph.output(y)
content = model.build()
"""

from collections.abc import Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike

from model_analyzer._schema.tflite import TABLES
from model_analyzer.graph.dtypes import BITS
from model_analyzer.graph.options import OPTIONS_TABLE_OF_OP

_BYTE_CODE_PLACEHOLDER = 127


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def make_table(table: str, **fields: Any) -> Any:
    """An object of the bindings' object API, from schema field names and enum member names."""
    enums = {name: enum for name, _, _, _, enum in TABLES[table]}
    made = getattr(schema, f"{table}T")()
    for name, value in fields.items():
        enum = enums[name]
        if enum and isinstance(value, str):
            value = getattr(getattr(schema, enum), value)
        setattr(made, camel_case(name), list(value) if isinstance(value, tuple | bytes) else value)
    return made


def encode_values(values: np.ndarray[Any, Any], dtype: str) -> bytes:
    if dtype == "STRING":
        items = [item if isinstance(item, bytes) else str(item).encode() for item in values.ravel().tolist()]
        offsets = np.cumsum([4 * (len(items) + 2), *map(len, items)])
        return np.array([len(items), *offsets], "<i4").tobytes() + b"".join(items)
    bits = BITS[dtype]
    if bits < 8:
        unpacked = np.unpackbits(values.astype(np.uint8).reshape(-1, 1), axis=1, bitorder="little")
        return np.packbits(unpacked[:, :bits], bitorder="little").tobytes()
    return values.astype(dtype.lower()).tobytes()


class SubgraphBuilder:
    """Tensors and ops are named by their indices. `table` is open to whatever the methods do not cover."""

    def __init__(self, model: "ModelBuilder", index: int, name: str | None) -> None:
        self.model = model
        self.index = index
        self.table = make_table("SubGraph", name=name, tensors=[], operators=[], inputs=[], outputs=[])

    def tensor(
        self,
        shape: Sequence[int],
        dtype: str = "FLOAT32",
        *,
        name: str | None = None,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike = 0,
        axis: int = 0,
        **fields: Any,
    ) -> int:
        """`fields` are those of the schema's Tensor table, such as `shape_signature` or `is_variable`."""
        index = len(self.table.tensors)
        if scale is not None:
            scales = np.atleast_1d(scale)
            fields["quantization"] = make_table(
                "QuantizationParameters",
                scale=scales.tolist(),
                zero_point=np.broadcast_to(zero_point, scales.shape).tolist(),
                quantized_dimension=axis,
            )
        name = f"t{index}" if name is None else name
        self.table.tensors.append(make_table("Tensor", shape=list(map(int, shape)), type=dtype, name=name, **fields))
        return index

    def input(self, shape: Sequence[int], dtype: str = "FLOAT32", **details: Any) -> int:
        index = self.tensor(shape, dtype, **details)
        self.table.inputs.append(index)
        return index

    def constant(self, values: ArrayLike, dtype: str | None = None, **details: Any) -> int:
        """Arrays keep their type. Python ints become INT32 and floats FLOAT32."""
        array = np.asarray(values)
        if dtype is None and array.dtype.kind in "SUO":
            dtype = "STRING"
        elif dtype is None:
            narrowed = {} if isinstance(values, np.ndarray | np.generic) else {"i": "INT32", "f": "FLOAT32"}
            dtype = narrowed.get(array.dtype.kind, array.dtype.name.upper())
        return self.tensor(array.shape, dtype, buffer=self.model.buffer(encode_values(array, dtype)), **details)

    def output(self, *tensors: int) -> None:
        self.table.outputs += tensors

    def op(
        self,
        op_type: str,
        inputs: Sequence[int],
        outputs: Sequence[int],
        *,
        op_version: int = 1,
        intermediates: Sequence[int] | None = None,
        **options: Any,
    ) -> int:
        """Add a builtin op. `options` are the fields of its options table; input -1 is an omitted operand."""
        op = self._add_op(self.model.opcode(op_type, None, op_version), inputs, outputs)
        op.intermediates = None if intermediates is None else list(intermediates)
        if options or op_type in OPTIONS_TABLE_OF_OP:
            table = OPTIONS_TABLE_OF_OP[op_type]
            if hasattr(schema.BuiltinOptions, table):
                op.builtinOptionsType = getattr(schema.BuiltinOptions, table)
                op.builtinOptions = make_table(table, **options)
            else:
                op.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
                op.builtinOptions2 = make_table(table, **options)
        return len(self.table.operators) - 1

    def custom_op(self, name: str, inputs: Sequence[int], outputs: Sequence[int], options: bytes | None = None) -> int:
        op = self._add_op(self.model.opcode("CUSTOM", name, 1), inputs, outputs)
        op.customOptions = None if options is None else np.frombuffer(options, np.uint8)
        return len(self.table.operators) - 1

    def _add_op(self, opcode: int, inputs: Sequence[int], outputs: Sequence[int]) -> Any:
        op = make_table("Operator", opcode_index=opcode, inputs=list(inputs), outputs=list(outputs))
        self.table.operators.append(op)
        return op


class ModelBuilder:
    def __init__(self, description: str | None = None) -> None:
        self.table = make_table(
            "Model", version=3, description=description, operator_codes=[], subgraphs=[], buffers=[schema.BufferT()]
        )
        self._opcodes: dict[tuple[str, str | None, int], int] = {}

    def subgraph(self, name: str | None = "main") -> SubgraphBuilder:
        graph = SubgraphBuilder(self, len(self.table.subgraphs), name)
        self.table.subgraphs.append(graph.table)
        return graph

    def buffer(self, content: bytes) -> int:
        self.table.buffers.append(make_table("Buffer", data=np.frombuffer(content, np.uint8)))
        return len(self.table.buffers) - 1

    def opcode(self, op_type: str, custom_code: str | None, version: int) -> int:
        key = (op_type, custom_code, version)
        if key not in self._opcodes:
            code = getattr(schema.BuiltinOperator, op_type)
            self._opcodes[key] = len(self.table.operatorCodes)
            self.table.operatorCodes.append(
                make_table(
                    "OperatorCode",
                    builtin_code=code,
                    deprecated_builtin_code=min(code, _BYTE_CODE_PLACEHOLDER),
                    custom_code=custom_code,
                    version=version,
                )
            )
        return self._opcodes[key]

    def signature(
        self, key: str, graph: SubgraphBuilder, inputs: Mapping[str, int], outputs: Mapping[str, int]
    ) -> None:
        def entries(tensors: Mapping[str, int]) -> list[Any]:
            return [make_table("TensorMap", name=name, tensor_index=index) for name, index in tensors.items()]

        signature = make_table(
            "SignatureDef",
            signature_key=key,
            subgraph_index=graph.index,
            inputs=entries(inputs),
            outputs=entries(outputs),
        )
        self.table.signatureDefs = [*(self.table.signatureDefs or ()), signature]

    def metadata(self, name: str, content: bytes) -> None:
        entry = make_table("Metadata", name=name, buffer=self.buffer(content))
        self.table.metadata = [*(self.table.metadata or ()), entry]

    def build(self) -> bytes:
        builder = _AlignedBuilder()
        builder.Finish(self.table.Pack(builder), b"TFL3")
        return bytes(builder.Output())


class _AlignedBuilder(flatbuffers.Builder):  # type: ignore[misc]
    """The Python bindings drop the schema's 16-byte alignment of buffers, on which kernels rely."""

    def CreateNumpyVector(self, array: np.ndarray[Any, Any]) -> Any:
        self.Prep(16, array.nbytes)
        return super().CreateNumpyVector(array)
