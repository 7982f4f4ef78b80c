#!/usr/bin/env python3
"""Prints a PTX module of about 20,000 lines, to time its compilation. No instruction in it is dead."""

import argparse
import random

LINES = 20_000


def recent(prefix: str, newest: int) -> str:
    return f"%{prefix}{random.randint(max(0, newest - 8), newest - 1)}"


def body(length: int, shape: str) -> list[str]:
    """Each step makes the next of the registers %r or %f from the one before."""
    lines: list[str] = []
    r = f = 1
    while len(lines) < length:
        n = len(lines)
        dice = 0.5 if shape == "integers" else random.random()
        if dice < 0.5:
            lines.append(f"fma.rn.f32 %f{f + 1}, %f{f}, {recent('f', f)}, {recent('f', f)};")
            f += 1
        elif dice < 0.8:
            opcode = ["add.s32", "mul.lo.s32", "xor.b32"][r % 3]
            other = 2 * n + 1 if opcode == "mul.lo.s32" else recent("r", r)
            lines.append(f"{opcode} %r{r + 1}, %r{r}, {other};")
            r += 1
        elif dice < 0.87:
            lines += [f"ld.global.f32 %f{f + 1}, [%at+{4 * n}];", f"add.f32 %f{f + 2}, %f{f + 1}, %f{f};"]
            f += 2
        elif dice < 0.9:
            lines.append(f"st.global.f32 [%at+{4 * n}], %f{f};")
        elif dice < 0.94:
            lines += [f"cvt.rzi.s32.f32 %r{r + 1}, %f{f};", f"add.s32 %r{r + 2}, %r{r + 1}, %r{r};"]
            r += 2
        elif dice < 0.98 or shape == "straight":
            lines += [f"setp.lt.u32 %p, %r{r}, {recent('r', r)};", f"selp.f32 %f{f + 1}, %f{f}, {recent('f', f)}, %p;"]
            f += 1
        else:
            lines += [f"setp.lt.u32 %p, %r{r}, {recent('r', r)};", f"@%p bra L{n};"]
            lines += [f"st.global.u32 [%at+{4 * n}], %r{r};", f"L{n}:"]
    return [*lines, f"st.global.v2.b32 [%at], {{%f{f}, %r{r}}};"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=["branches", "straight", "integers"])
    parser.add_argument("--kernels", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(1)
    print(".version 9.0\n.target sm_89\n.address_size 64")
    for kernel in range(arguments.kernels):
        print(f".visible .entry kernel{kernel}(.param .u64 data) {{")
        print(f".reg .b32 %r<{LINES + 9}>; .reg .f32 %f<{LINES + 9}>; .reg .b64 %at; .reg .pred %p;")
        print("ld.param.u64 %at, [data]; mov.u32 %r0, %tid.x; mad.wide.u32 %at, %r0, 16, %at;")
        print("ld.global.v4.b32 {%r0, %r1, %f0, %f1}, [%at];")
        print("\n".join(body(LINES // arguments.kernels, arguments.shape)), "}", sep="\n")


if __name__ == "__main__":
    main()
