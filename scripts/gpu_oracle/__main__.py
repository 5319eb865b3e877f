"""Ask a real GPU delegate what it does with .tflite models. docs/gpu.md says what to install.

    python -m scripts.gpu_oracle [--run] MODEL...
    python -m scripts.gpu_oracle --target classic --mediapipe FOLDER MODEL...

Each model gives one JSON line:

outcome      full | partial | none | fails (loads on the CPU, but not with the delegate) | invalid
subgraphs    All but the bodies of composites that the GPU took whole: index, ops, ops_on_gpu, gpu_ops
             (null if unknown) and, for classic, supported_ops (accepted before partitioning).
unsupported  [{op, reasons}], as logged.
failure      For fails: init | dynamic_tensors | crash | timeout | device_limit
error        The first error, for fails and invalid.
run          With --run: GPU against CPU on fixed inputs. For classic, only where OpenGL is ok.
opengl       For classic: ok | untested | the OpenGL back end's error. Phones with OpenCL never see it.
"""

import argparse
import json
from pathlib import Path

from scripts.gpu_oracle.classic import ClassicDelegate
from scripts.gpu_oracle.litert import LiteRtDelegate
from scripts.gpu_oracle.verdict import Delegate, judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--target", choices=["litert", "classic"], default="litert")
    parser.add_argument("--mediapipe", type=Path, metavar="FOLDER", help="where the mediapipe wheel is installed")
    parser.add_argument("--max-partitions", type=int, default=1, help="for classic")
    parser.add_argument("--registered-op", action="append", default=[], help="for classic: stub this custom op")
    parser.add_argument("--run", action="store_true", help="also run the model and compare with the CPU")
    args = parser.parse_args()
    if args.target == "classic" and not args.mediapipe:
        parser.error("--target classic needs --mediapipe")
    if missing := [model for model in args.models if not model.is_file()]:
        parser.error(f"no such file: {missing[0]}")
    delegate: Delegate
    if args.target == "classic":
        delegate = ClassicDelegate(
            args.mediapipe, run=args.run, max_partitions=args.max_partitions, registered_ops=args.registered_op
        )
    else:
        delegate = LiteRtDelegate(run=args.run)
    for model in args.models:
        verdict = judge(delegate, model.read_bytes())
        print(json.dumps({"model": str(model), "target": args.target, **verdict}), flush=True)


if __name__ == "__main__":
    main()
