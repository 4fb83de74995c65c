"""Writes a model's f32 weights as a raw file, for the benchmark's --weights and --input.

Needs: pip install huggingface_hub safetensors numpy
"""

import argparse
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    arguments = parser.parse_args()

    tensors = load_file(hf_hub_download(arguments.model, "model.safetensors"))
    weights = [tensor for _, tensor in sorted(tensors.items()) if tensor.dtype == "float32"]
    if not weights:
        parser.error(f"{arguments.model} has no f32 weights")
    arguments.output.write_bytes(b"".join(tensor.tobytes() for tensor in weights))
    print(f"Wrote {sum(tensor.size for tensor in weights)} weights to {arguments.output}")


if __name__ == "__main__":
    main()
