"""Compiles Triton kernels for sm_89. It needs Triton 3.6, but neither a GPU nor PyTorch."""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton_kernels import Kernel, attention_with_queries, matmul_with_tile


@triton.jit
def distribution(scores: tl.tensor, shares: tl.tensor, best: tl.tensor, width: tl.tensor, LIMIT: tl.constexpr) -> None:
    """For each row of scores, the running sum of its softmax and the place of its largest."""
    columns = tl.arange(0, LIMIT)
    offsets = tl.program_id(0) * width + columns
    row = tl.load(scores + offsets, columns < width, float("-inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(shares + offsets, tl.cumsum(weights / tl.sum(weights, 0), 0), columns < width)
    tl.store(best + tl.program_id(0), tl.argmax(row, 0))


def generate(kernel: Kernel) -> None:
    signature = dict(zip(kernel.function.arg_names, kernel.types + ["constexpr"] * len(kernel.constants), strict=True))
    hints = {(index,): [["tt.divisibility", 16]] for index, kind in enumerate(kernel.types) if kind != "fp32"}
    compiled = triton.compile(
        ASTSource(kernel.function, signature, kernel.constants, hints),
        target=GPUTarget("cuda", 89, 32),
        options={"num_warps": 4, "num_stages": 3},
    )
    heading = f"// Made by generate.sh with Triton {triton.__version__}. Shared bytes: {compiled.metadata.shared}.\n"
    Path(f"triton_{compiled.name}.ptx").write_text(heading + compiled.asm["ptx"])


def main() -> None:
    triton.knobs.compilation.disable_line_info = True
    generate(matmul_with_tile(64, 32))
    generate(attention_with_queries(64))
    generate(Kernel(distribution, ["*bf16", "*fp32", "*i32", "i32"], {"LIMIT": 512}, []))


if __name__ == "__main__":
    main()
