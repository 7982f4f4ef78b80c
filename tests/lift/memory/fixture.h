// What the tests of memory instructions share.
#pragma once

#include "support/machines.h"

namespace drywave::test {

/// A new allocation, filled with noise.
inline std::span<uint8_t> noisyMemory(TestWave& wave, size_t bytes) {
  const std::span memory(reinterpret_cast<uint8_t*>(wave.allocate(bytes)), bytes);
  for (size_t index = 0; index < bytes; ++index)
    memory[index] = static_cast<uint8_t>(noise(index, 1));
  return memory;
}

inline std::span<uint8_t> noisyLds(TestWave& wave, size_t bytes) {
  wave.lds.resize(bytes);
  for (size_t index = 0; index < bytes; ++index)
    wave.lds[index] = static_cast<uint8_t>(noise(index, 2));
  return wave.lds;
}

/// Fills v10 to v17 with noise, and switches some lanes off.
inline void fillData(TestWave& wave) {
  for (unsigned number = 10; number < 18; ++number)
    wave.setV(number, [&](unsigned lane) { return noise(number, lane); });
  activate(wave, someLanes);
}

inline uint64_t addressOf(std::span<const uint8_t> memory) { return reinterpret_cast<uint64_t>(memory.data()); }
inline Bytes copyOf(std::span<const uint8_t> memory) { return {memory.begin(), memory.end()}; }

inline uint64_t peek(std::span<const uint8_t> memory, size_t offset, unsigned bytes = 4) {
  uint64_t value = 0;
  std::memcpy(&value, &memory[offset], bytes);
  return value;
}

inline void poke(std::span<uint8_t> memory, size_t offset, uint64_t value, unsigned bytes = 4) {
  std::memcpy(&memory[offset], &value, bytes);
}

/// The operand for `bytes` bytes from register `first` on.
inline std::string registers(char file, unsigned first, unsigned bytes) {
  return fmt::format("{}[{}:{}]", file, first, first + ((bytes - 1) / 4));
}

/// Puts a descriptor of a raw buffer in s[8:11], with the flags that compilers use.
inline void describeRaw(TestWave& wave, uint64_t base, uint32_t bytes) {
  const target::Generation generation = wave.target().generation;
  if (generation == target::Generation::Gfx1250) {
    wave.setS64(8, base | (uint64_t{bytes} << 57));
    wave.setS64(10, bytes >> 7);
  } else {
    wave.setS64(8, base);
    wave.s[10] = bytes;
    wave.s[11] = generation == target::Generation::Gfx9 ? 0x00020000 : 0x31004000;
  }
}

} // namespace drywave::test
