"""What commands.py needs to know of each page."""

# Shell commands that run before the page's own. given.sh has the functions. $BLOCKS/first.LANGUAGE is the page's first
# block in that language.
PREPARE = {
    "README.md": "given_checkout; given_test_suite gfx942; given_vendor_dll",
    "docs/checking.md": "given_test_suite gfx942; drywave compile examples/saxpy.cl -o saxpy.hsaco",
    "docs/cmake.md": """
        ln -s "$TREE" ~/.local
        cp "$BLOCKS/first.cmake" CMakeLists.txt
        sed 's/main/vectorAdd/' "$CHECKOUT/tests/docs/program.hip" >vector_add.hip
        echo 'int vectorAdd(); int main() { return vectorAdd(); }' >main.cpp""",
    "docs/compiling.md": "given_vendor_dll",
    "docs/hip.md": "given_program my-program gfx942",
    "docs/inspecting.md": "given_vendor_dll",
    "docs/install.md": "given_checkout",
    "docs/instrument.md": """
        drywave compile examples/saxpy.cl -o matmul.hsaco
        cp "$BLOCKS/first.cpp" probe.hip""",
    "docs/projects.md": r"""
        printf 'app:\n\thipcc -nogpuinc -nogpulib "$(CHECKOUT)/tests/docs/program.hip" -o app\n' >Makefile""",
    "docs/ptx.md": "sed '0,/add.f32\\s*%f[0-9]*, %f[0-9]*/s//add.f32 %f1, %rd3/' examples/*/upscale.ptx >edited.ptx",
    "docs/ptx-conformance.md": "given_checkout",
    "docs/recipes.md": """
        cp "$BLOCKS/first.toml" drywave.toml
        mkdir kernels
        echo '__attribute__((global)) void blur(float* values) { *values /= 2; }' >kernels/blur.hip""",
    "docs/running.md": "given_test_suite gfx90a; given_floats x.npy y.npy",
    "docs/translate.md": """
        echo 'kernel void gemm(global int* p) { local int tile[24576]; tile[p[0]] = 1; p[1] = tile[p[2]]; }' >gemm.cl
        drywave compile gemm.cl --arch gfx950 -o gemm.gfx950.hsaco
        given_program program gfx90a
        cp program uses_rocrand
        ln -s "$TREE" PREFIX""",
    "docs/translate-across.md": "given_program program-for-gfx1030 gfx1030",
    "docs/verifying.md": """
        # Does at once what Slurm would queue: the last argument, for each task of an array.
        sbatch() {
          for task in $(if [[ $* =~ --array=1-([0-9]+) ]]; then seq "${BASH_REMATCH[1]}"; else echo 1; fi); do
            SLURM_ARRAY_TASK_ID=$task sh -c "${*: -1}" >&2 || return
          done
        }""",
    "examples/temporal_upscale/README.md": "cd examples/temporal_upscale",
}

BENCHMARK = "is a benchmark"
DPCPP = "needs DPC++"
INSTALLS = "installs packages"
NVIDIA = "needs an NVIDIA GPU or NVIDIA's tools"
TARBALL = "needs the tarball, which takes minutes to pack and check"
TESTS = "runs the tests, of which this is one"
SAME_PROJECT = "is a long build, which tests/stand_in makes of the same project"

# The commands that do not run, by how they start, and why not.
NOT_RUN = {
    "README.md": {"./dev test": TESTS},
    "docs/cuda.md": {"drywave run --engine cuda": NVIDIA},
    "docs/differential.md": {"./dev test": TESTS, "build/tests/differential/": "compiles 800 programs"},
    "docs/hip.md": {"cmake --preset tsan": "is a second build of drywave"},
    "docs/hip-libraries.md": {"drywave run --arch gfx90a tests/libraries/": "needs rocSPARSE"},
    "docs/install.md": {
        "sha256sum --check drywave-": TARBALL,
        "mkdir ~/drywave && tar": TARBALL,
        "drywave run ~/drywave/": TARBALL,
        "sudo apt": INSTALLS,
        "drywave run /usr/share/": "needs the Debian package",
        "./dev build": "builds drywave",
        "mkdir drywave && curl": TARBALL,
        "cmake -B build --toolchain": TARBALL,
        "cmake --build build": TARBALL,
        "for target in": TARBALL,
    },
    "docs/performance.md": {"micromamba create": INSTALLS, "./dev bench": BENCHMARK},
    "docs/projects.md": {
        "cmake -S examples/cmake_project": SAME_PROJECT,
        "cmake --build b": SAME_PROJECT,
        "build/bin/drywave run": SAME_PROJECT,
    },
    "docs/ptx.md": {"bench/long_ptx.py": BENCHMARK},
    "docs/ptx-conformance.md": {"build/tests/ptx_recorder": NVIDIA},
    "docs/sycl.md": {"drywave ": DPCPP, "micromamba create": INSTALLS, "./dev test": TESTS},
    "docs/toolchains.md": {
        "drywave toolchain check /opt/rocm": "needs ROCm",
        "drywave toolchain pack": "takes minutes",
        "drywave toolchain build": "takes hours",
    },
}
