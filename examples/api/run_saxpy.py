"""Runs saxpy on NumPy arrays, in place, through drywave's C API.

drywave compile examples/saxpy.cl --arch gfx1100 -o saxpy.hsaco
python3 examples/api/run_saxpy.py build/lib/libdrywave.so saxpy.hsaco gfx1100
"""

import sys
from contextlib import ExitStack
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p, sizeof

import numpy as np


class DeviceOptions(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("target", c_char_p),
        ("engine", c_char_p),
        ("numerics", c_char_p),
        ("threads", c_uint64),
        ("memory_bytes", c_uint64),
        ("timeout_seconds", c_double),
    ]


class Argument(Structure):
    _fields_ = [("value", c_void_p), ("bytes", c_size_t)]


class LaunchOptions(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("arguments", POINTER(Argument)),
        ("argument_count", c_size_t),
        ("shared_bytes", c_uint32),
        ("stack_bytes", c_uint32),
        ("flags", c_uint64),
    ]


class Gpu:
    """An emulated device with the kernels of one file."""

    def __init__(self, library: str, file: str, target: str) -> None:
        self.library = CDLL(library)
        self.library.drywave_last_error.restype = c_char_p
        self.target, self.file, self.device = target.encode(), c_void_p(), c_void_p()
        self.call("file_open", file.encode(), byref(self.file))
        self.call("device_create", byref(DeviceOptions(sizeof(DeviceOptions), self.target)), byref(self.device))

    def close(self) -> None:
        self.library.drywave_device_destroy(self.device)
        self.library.drywave_file_close(self.file)

    def call(self, function: str, *arguments: object) -> None:
        if self.library["drywave_" + function](*arguments) != 0:
            raise RuntimeError(self.library.drywave_last_error().decode())

    def kernel(self, name: str) -> c_void_p:
        kernel = c_void_p()
        self.call("file_find_kernel", self.file, self.target, name.encode(), byref(kernel))
        return kernel

    def disassemble(self, name: str) -> str:
        text = c_char_p()
        self.call("kernel_disassemble", self.kernel(name), byref(text))
        return (text.value or b"").decode()

    def launch(self, name: str, grid: int, block: int, *arguments: np.ndarray | np.generic) -> None:
        """Passes arrays by address, with no copy, and NumPy scalars by value."""
        arrays = {id(each): each for each in arguments if isinstance(each, np.ndarray)}
        if not all(array.flags.c_contiguous and array.flags.writeable for array in arrays.values()):
            raise ValueError("a kernel needs contiguous arrays that it may write to")
        values = [np.array(np.uintp(each.ctypes.data) if isinstance(each, np.ndarray) else each) for each in arguments]
        listed = (Argument * len(values))(*(Argument(value.ctypes.data, value.nbytes) for value in values))
        options = LaunchOptions(sizeof(LaunchOptions), (grid,), (block,), listed, len(values))
        with ExitStack() as registered:
            for array in arrays.values():
                self.call("register", self.device, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
                registered.callback(self.call, "unregister", self.device, c_void_p(array.ctypes.data))
            self.call("launch", self.device, self.kernel(name), byref(options), None)


def main() -> None:
    gpu = Gpu(*sys.argv[1:4])
    print("last instruction:", gpu.disassemble("saxpy").splitlines()[-1])

    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, dtype=np.float32)
    expected = 2 * x + y
    gpu.launch("saxpy", 4, 256, np.float32(2), x, y, np.uint32(x.size))
    print("equal to NumPy's result:", np.array_equal(y, expected))

    try:
        gpu.launch("saxpy", 4, 256, np.float32(2), x, y[:900], np.uint32(x.size))
    except RuntimeError as fault:
        print(fault)
    gpu.close()


if __name__ == "__main__":
    main()
