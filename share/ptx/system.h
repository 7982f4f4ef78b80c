// The functions that CUDA's driver gives to kernels, over those of ROCm's device libraries.
#pragma once

#include "base.h"

namespace ptx {

extern "C" __device__ U64 __ockl_printf_begin(U64 version);
extern "C" __device__ U64 __ockl_fprintf_stderr_begin();
extern "C" __device__ U64 __ockl_printf_append_string_n(U64 message, const char* text, U64 length, U32 isLast);
extern "C" __device__ U64 __ockl_printf_append_args(U64 message, U32 count, U64, U64, U64, U64, U64, U64, U64,
                                                    U32 isLast);

extern "C" __device__ U64 __ockl_dm_alloc(U64 size);
extern "C" __device__ void __ockl_dm_dealloc(U64 address);

__device__ inline U64 appendText(U64 message, const char* text, bool isLast = false) {
  text = text != nullptr ? text : "(null)";
  U64 length = 0;
  while (text[length] != 0)
    ++length;
  return __ockl_printf_append_string_n(message, text, length + 1, isLast);
}

__device__ inline U64 appendNumber(U64 message, U64 bits) {
  return __ockl_printf_append_args(message, 1, bits, 0, 0, 0, 0, 0, 0, false);
}

__device__ inline bool isAmong(char letter, const char* letters) {
  while (*letters != 0 && *letters != letter)
    ++letters;
  return *letters != 0;
}

/// vprintf. The arguments lie one after another, each aligned to its size, which only the format tells. Returns how
/// many there were.
__device__ __attribute__((noinline)) inline S32 printFormatted(U64 format, U64 arguments) {
  if (format == 0)
    return -1;
  U64 message = appendText(__ockl_printf_begin(0), (const char*)format);
  S32 count = 0;
  bool isInConversion = false, isLong = false;
  for (const char* next = (const char*)format; *next != 0; ++next) {
    const char letter = *next;
    if (letter == '%') {
      isInConversion = !isInConversion;
      isLong = false;
    } else if (isInConversion && isAmong(letter, "ljzt")) {
      isLong = true;
    } else if (isInConversion && isAmong(letter, "*cdiouxXpsaAeEfFgG")) {
      const U64 size = letter == '*' || letter == 'c' || (!isLong && isAmong(letter, "diouxX")) ? 4 : 8;
      arguments = (arguments + size - 1) & -size;
      const U64 bits = size == 4 ? load<U32>(at<Generic>(arguments)) : load<U64>(at<Generic>(arguments));
      message = letter == 's' ? appendText(message, (const char*)bits) : appendNumber(message, bits);
      arguments += size;
      isInConversion = letter == '*';
      ++count;
    }
  }
  __ockl_printf_append_args(message, 0, 0, 0, 0, 0, 0, 0, 0, true);
  return count;
}

__device__ __attribute__((noinline)) inline void failAssertion(U64 condition, U64 file, U32 line, U64 function, U64) {
  U64 message = appendText(__ockl_fprintf_stderr_begin(), "%s:%u: %s: Assertion `%s` failed.\n");
  message = appendNumber(appendText(message, (const char*)file), line);
  appendText(appendText(message, (const char*)function), (const char*)condition, true);
  trap();
}

__device__ inline U64 allocate(U64 size) { return __ockl_dm_alloc(size); }

__device__ inline void release(U64 address) { __ockl_dm_dealloc(address); }

} // namespace ptx
