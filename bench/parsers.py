#!/usr/bin/env python3
"""Measures how the time that drywave takes grows with each kind of input, and how soon it refuses what is too large.

Times are CPU seconds. Each command runs with 4 GB of address space.
"""

import argparse
import hashlib
import json
import os
import resource
import struct
import subprocess
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIB, GIB = 1 << 20, 1 << 30
PTX = ".version 8.0\n.target sm_89\n.address_size 64\n"
REGISTERS = ".reg .b32 %r<4>; .reg .b64 %at; .reg .pred %p; mov.u32 %r0, %tid.x;\n"
BUILD = '[build]\nsources = ["squares.s"]\ntargets = ["gfx942"]\n'
CASE = '[[case]]\nname = "c{}"\nkernel = "squares"\ngrid = 1\nblock = 64\nargs = [{{ out = "o", bytes = 256 }}]\n'


@dataclass
class Outcome:
    seconds: float
    status: int
    message: str


def drywave(command: str) -> Outcome:
    process = subprocess.Popen(
        ["drywave", *command.split()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    resource.prlimit(process.pid, resource.RLIMIT_AS, (4 * 10**9,) * 2)
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (20, 20))
    assert process.stdout is not None
    message = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    return Outcome(usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status), message.strip())


# Each of these writes a file, and returns the command that reads it.


def given(command: str, name: str, contents: str | bytes, size: int | None = None) -> str:
    """With a size, a hole follows the contents."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    if size is not None:
        os.truncate(name, size)
    return command.format(name)


def ptx(text: str) -> str:
    return given("compile {} --arch gfx942 --emit hip -o /dev/null", "m.ptx", PTX + text)


def recipe(text: str, command: str = "build {} -o none --arch gfx1100") -> str:
    """The recipe is read in full, and then found to lack the target."""
    return given(command, "r.toml", text)


def cases(text: str) -> str:
    """All cases are read, and then found to lack the one that is asked for."""
    return recipe(BUILD + text, "verify out --recipe {} --case none")


def build_info(text: str) -> str:
    return given("pack c -o c.tar", "c/build-info.json", text)


def launch(options: str) -> str:
    return f"launch squares.hsaco --engine interp --block 64 {options}"


def lines(template: str, count: int) -> str:
    return "".join(template.format(i) for i in range(count))


def fatbin(payload: bytes, flags: int = 0, plain: int = 0) -> bytes:
    entry = struct.pack("<HHIQI8xI8xQ8xQ", 1, 0, 64, len(payload), len(payload), 89, flags, plain) + payload
    return struct.pack("<QQ", 0x0010_0001_BA55ED50, len(entry)) + entry


def bundle() -> bytes:
    code, name = Path("squares.hsaco").read_bytes(), b"hipv4-amdgcn-amd-amdhsa--gfx942"
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, 56 + len(name), len(code), len(name)) + name + code


def static_library(count: int) -> bytes:
    code = Path("squares.hsaco").read_bytes()
    header = "{:<16}{:<32}{:<10}`\n"
    return b"!<arch>\n" + b"".join(header.format(f"{i}.o/", 0, len(code)).encode() + code for i in range(count))


def kernels(count: int) -> str:
    descriptor = ".amdhsa_next_free_sgpr 1\n.amdhsa_next_free_vgpr 1\n"
    kernel = ".text\n.globl k{0}\n.p2align 8\nk{0}: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k{0}\n"
    return assembled("inspect {}", lines(kernel + descriptor + ".end_amdhsa_kernel\n", count))


def instructions(count: int) -> str:
    return assembled("inspect {} --isa", f".type f, @function\nf: .fill {count}, 4, 0x06020501\n")


def assembled(command: str, text: str) -> str:
    subprocess.run(given("drywave compile {} --arch gfx1100 -o k.hsaco", "k.s", text).split(), check=True)
    return command.format("k.hsaco")


def capture(count: int) -> str:
    given("", "cap/args.bin", bytes(8))
    for i in range(count):
        given("", f"cap/alloc-{2 * i + 1}.bin", bytes(8))
    given("", "cap/drywave.txt", "".join(f"inner {2 * i + 1} 0 {2 * count - 1} 0 plain\n" * 20 for i in range(count)))
    allocations = "".join(f"alloc {2 * i + 1} {i}000 8\n" for i in range(count))
    given("", "cap/manifest.txt", "kernel squares\nlaunch 1 1 1 64 1 1 0\n" + allocations)
    return cases('[[case]]\nname = "c"\ncapture = "cap"\n')


def npy(shape: str, size: int) -> str:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape})}}".encode()
    start = b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header
    return given(launch("--grid 1 --arg in:{}"), "a.npy", start, len(start) + size)


def modules(count: int) -> str:
    entries = [{"name": f"m{i}", "sha256": hashlib.sha256().hexdigest()} for i in range(count)]
    return build_info(json.dumps({"architecture": "gfx942", "modules": entries}))


def header_of(number: int, size: int) -> bytes:
    member = tarfile.TarInfo(f"m{number}")
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT)


def members(count: int) -> str:
    return given("install {} --prefix p", "a.tar", b"".join(header_of(i, 0) for i in range(count)) + bytes(1024))


def zstd_frame(data: bytes, zeros: int) -> bytes:
    """A raw block, and then blocks that each repeat one byte."""
    block = 128 << 10
    start = b"\x28\xb5\x2f\xfd\0\x38" + (len(data) << 3).to_bytes(3, "little") + data
    return start + ((block << 3 | 2).to_bytes(3, "little") + b"\0") * (zeros // block) + b"\1\0\0"


def gzip_members(data: bytes, zeros: int) -> bytes:
    return zlib.compress(data, wbits=31) + zlib.compress(bytes(16 * MIB), wbits=31) * (zeros // (16 * MIB))


def bomb(compress: Callable[[bytes, int], bytes], count: int, size: int) -> str:
    return given("install {} --prefix p", "a.tar", b"".join(compress(header_of(i, size), size) for i in range(count)))


def axes(count: int, values: int) -> str:
    return "".join(f"[axis.a{i}]\n" + lines("v{} = {{}}\n", values) for i in range(count))


def many_targets() -> str:
    suffixes = [f"{ecc}{xnack}" for ecc in ("", ":sramecc+", ":sramecc-") for xnack in ("", ":xnack+", ":xnack-")]
    return json.dumps([name + suffix for name in ("gfx90a", "gfx942") for suffix in suffixes])


def kernel_of(body: str) -> str:
    return f".entry k() {{ {REGISTERS} {body} }}"


BRANCH = "setp.lt.u32 %p, %r0, {0}; @%p bra L{0}; st.global.u32 [%at], %r0; L{0}: bar.sync 0;\n"
LOOP = "L{0}: ld.volatile.global.u32 %r1, [%at]; setp.lt.u32 %p, %r1, %r0; @%p bra L{0}; bar.sync 0;\n"
CALLS = ".func f{0}() {{ ret; }}\n.entry k{0}() {{ call f{0}; }}\n"
DEFINITION = PTX + ".entry k{:07}() {{}}"

# A count, and how to make an input of that many things. The command must succeed, or else fail with these words.
GROWTH: dict[str, tuple[int, Callable[[int], str], str]] = {
    "bundles": (1500, lambda n: given("inspect {}", "b.bin", bundle() * n), ""),
    "members of a static library": (1500, lambda n: given("inspect {}", "l.a", static_library(n)), ""),
    "fatbins": (
        10000,
        lambda n: given(
            "compile {} --arch gfx942 -o x",
            "f.fatbin",
            b"".join(fatbin(DEFINITION.format(i).encode()) for i in range(n)),
        ),
        "name a kernel",
    ),
    "kernels of a code object": (5000, kernels, ""),
    "instructions": (20000, instructions, ""),
    "PTX instructions": (5000, lambda n: ptx(kernel_of(lines("add.u32 %r1, %r0, {};\n", n))), ""),
    "PTX branches": (1500, lambda n: ptx(kernel_of(lines(BRANCH, n))), ""),
    "PTX loops": (1500, lambda n: ptx(kernel_of(lines(LOOP, n))), ""),
    "PTX functions": (2000, lambda n: ptx(lines(CALLS, n)), ""),
    "PTX initial values": (100000, lambda n: ptx(".global .u32 a[] = {" + lines("{},", n) + "};"), ""),
    "modules of a recipe": (
        1000,
        lambda n: recipe(BUILD + lines('[[module]]\nsource = "squares.s"\noutput = "m{}"\n', n)),
        "not among the targets",
    ),
    "cases": (500, lambda n: cases(lines(CASE, n)), "none"),
    "allocations of a capture": (500, capture, "none"),
    "modules of build-info.json": (2000, modules, "not been verified"),
    "suppressions": (
        20000,
        lambda n: given(launch("--grid 1 --arg out:o:256 --check race --suppressions {}"), "s", lines("race:k{}\n", n)),
        "",
    ),
    "bytes of .npy": (30 * MIB, lambda n: npy(f"{n + 256},", n + 256), ""),
    "members of a package": (9000, members, "package.json"),
}

# How to make an input that is past a limit, and what the refusal must say.
REFUSALS: dict[str, tuple[Callable[[], str], str]] = {
    "file": (lambda: given("inspect {}", "huge", b"", 65 * GIB), "64 GiB"),
    "endless stream": (lambda: "inspect /dev/zero", "512 MiB"),
    "PTX text": (lambda: given("compile {} --arch gfx942 -o x", "huge.ptx", PTX, GIB + 1), "1 GiB"),
    "recipe": (lambda: given("build {} -o x", "r.toml", BUILD, 3 * GIB), "16 MiB"),
    "JSON": (lambda: given("pack c -o c.tar", "c/build-info.json", "{", 3 * GIB), "64 MiB"),
    "bundle, unpacked": (
        lambda: given("inspect {}", "b.bin", b"CCOB" + struct.pack("<HH3Q", 3, 1, 32, 17 * GIB, 0)),
        "16 GiB",
    ),
    "NVIDIA module, unpacked": (
        lambda: given("inspect {}", "f.fatbin", fatbin(zstd_frame(b"", 2 * GIB), 0x8000, 2 * GIB)),
        "1 GiB",
    ),
    "package of one member": (lambda: bomb(zstd_frame, 1, 5 * GIB), "4 GiB"),
    "package of many, zstd": (lambda: bomb(zstd_frame, 65, 64 * MIB), "4 GiB"),
    "package of many, gzip": (lambda: bomb(gzip_members, 65, 64 * MIB), "4 GiB"),
    "members of a package": (lambda: members(100_001), "100000 members"),
    "PTX initialisers": (lambda: ptx(lines(".global .b8 a{}[2][99999999] = {{{{1}}, {{1}}}};\n", 99)), "256 MiB"),
    "PTX nesting": (lambda: ptx(kernel_of("{" * MIB)), "256 levels"),
    "TOML nesting": (lambda: recipe("a = " + "[" * MIB), "nest"),
    "TOML dotted key": (lambda: recipe("a." * MIB + "a = 1"), "64 levels"),
    "JSON nesting": (lambda: build_info("[" * MIB), "64 levels"),
    "JSON keys": (lambda: build_info("{" + lines('"{}": 1,', MIB)), "4096 keys"),
    "dimensions of .npy": (lambda: npy("1," * MIB, 1), "64 dimensions"),
    "variants": (lambda: recipe(BUILD + axes(60, 10), "build {} -o x"), "10000 variants"),
    "candidates": (
        lambda: recipe(BUILD.replace('["gfx942"]', many_targets()) + axes(4, 10), "build {} -o x"),
        "100000 candidates",
    ),
    "grid": (lambda: launch("--grid 9999999,4000000000,4000000000 --arg null"), "too large"),
    "buffer of a launch": (lambda: launch(f"--grid 1 --arg out:o:{1 << 39}"), "the device has"),
    "buffer of a case": (
        lambda: recipe(BUILD + CASE.format(0).replace("256", str(1 << 39)), "verify out --recipe {}"),
        "bytes",
    ),
}


def measure(names: list[str]) -> bool:
    """Returns whether each command ended as it should."""
    given("", "squares.s", (ROOT / "examples/squares.s").read_text())
    for command in ("compile squares.s --arch gfx942 -o squares.hsaco", recipe(BUILD, "build {} -o out")):
        subprocess.run(["drywave", *command.split()], check=True, capture_output=True)
    surprises = []

    def seconds_of(name: str, command: str, words: str) -> float:
        outcome = drywave(command)
        if words not in outcome.message or outcome.status not in ((1, 2, 87) if words else (0,)):
            surprises.append(f"{name}: status {outcome.status}: {outcome.message[-300:]}")
        return outcome.seconds

    print(f"{'Ten times as many':30}{'N':>10}{'N':>8}{'10 N':>8}{'Ratio':>8}   (less the time for N = 2)")
    for name, (count, make, words) in GROWTH.items():
        if not names or name in names:
            start, small, large = (seconds_of(name, make(n), words) for n in (2, count, 10 * count))
            ratio = (large - start) / max(small - start, 1e-3)
            print(f"{name:30}{count:10}{small - start:8.2f}{large - start:8.2f}{ratio:8.1f}", flush=True)
    print(f"\n{'Past the limit':30}{'Seconds':>10}")
    for name, (make_one, words) in REFUSALS.items():
        if not names or name in names:
            print(f"{name:30}{seconds_of(name, make_one(), words):10.2f}", flush=True)
    print(*surprises, sep="\n", file=sys.stderr)
    return not surprises


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="the names of the rows to measure; all by default")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", help="the folder that holds drywave")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.programs.resolve()}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["DRYWAVE_CACHE_DIR"] = f"{folder}/cache"
        sys.exit(0 if measure(arguments.rows) else 1)


if __name__ == "__main__":
    main()
