"""Bounds on what a file may ask of the reader. All lie well above what real models need."""

MAX_RANK = 16

# Of one file, over all its models and subgraphs.
MAX_OPERATORS = 1_000_000
MAX_TENSORS = 2_000_000
MAX_SUBGRAPHS = 100_000
MAX_TABLES_IN_LIST = 2_000_001  # any other list; the longest has an empty buffer, and one for each tensor

# Offsets may share a target, so a small file can describe an enormous model. Decoding stops at
# this many bytes for each byte of the file, plus an allowance that lets tiny files share freely.
DECODED_BYTES_PER_FILE_BYTE = 8
DECODED_BYTES_ALLOWANCE = 1 << 18

MAX_FLEXBUFFER_DEPTH = 32
MAX_SETTINGS_DEPTH = 8

# Containers. Each holds for one file with all that is nested in it. Stored entries are mapped, and cost no bytes.
MAX_UNPACKED_BYTES = 4 << 30
UNPACKED_BYTES_PER_FILE_BYTE = 100
UNPACKED_BYTES_ALLOWANCE = 128 << 20
MAX_CONTAINER_DEPTH = 8
MAX_CONTAINER_ENTRIES = 200_000
MAX_CONTAINER_MODELS = 1_000
MAX_WEIGHT_FILES = 256

MAX_CALL_DEPTH = 64

# The interpreter's, which callers can raise.
DEFAULT_MAX_ITERATIONS = 100_000
DEFAULT_MAX_TENSOR_BYTES = 4 << 30
