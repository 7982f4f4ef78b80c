// Every shape of load and store in every address space, and the forms that bypass or span many registers.
#include "fixture.h"

namespace drywave::test {
namespace {

using target::Generation;

enum class Half : uint8_t { Whole, Low, High };

struct Shape {
  std::string older, newer, lds;
  unsigned bytes;
  bool isSigned = false;
  Half half = Half::Whole;
};

const Shape loads[] = {
    {"ubyte", "u8", "u8", 1},
    {"sbyte", "i8", "i8", 1, true},
    {"ushort", "u16", "u16", 2},
    {"sshort", "i16", "i16", 2, true},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"ubyte_d16", "d16_u8", "u8_d16", 1, false, Half::Low},
    {"sbyte_d16", "d16_i8", "i8_d16", 1, true, Half::Low},
    {"short_d16", "d16_b16", "u16_d16", 2, false, Half::Low},
    {"ubyte_d16_hi", "d16_hi_u8", "u8_d16_hi", 1, false, Half::High},
    {"sbyte_d16_hi", "d16_hi_i8", "i8_d16_hi", 1, true, Half::High},
    {"short_d16_hi", "d16_hi_b16", "u16_d16_hi", 2, false, Half::High},
};

const Shape stores[] = {
    {"byte", "b8", "b8", 1},
    {"short", "b16", "b16", 2},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"byte_d16_hi", "d16_hi_b8", "b8_d16_hi", 1, false, Half::High},
    {"short_d16_hi", "d16_hi_b16", "b16_d16_hi", 2, false, Half::High},
};

constexpr unsigned laneBytes = 32, offset = 8;

/// Memory in which each lane has `laneBytes` bytes, which v[0:1] or v2 point at. Lanes lie in reverse order.
class Arena {
public:
  Arena(TestWave& wave, std::string_view space) : lanes_(wave.waveSize()), swizzled_(space == "scratch") {
    const size_t size = lanes_ * laneBytes;
    if (swizzled_) {
      wave.setScratchBytes(laneBytes);
      memory = {reinterpret_cast<uint8_t*>(wave.scratchAddress()), size};
      std::ranges::copy(noisyMemory(wave, size), memory.begin());
    } else {
      memory = space == "ds" ? noisyLds(wave, size) : noisyMemory(wave, size);
    }
    wave.setV(2, [&](unsigned lane) { return swizzled_ ? 0 : indexOf(lane, 0); });
    wave.setV64(0, [&](unsigned lane) { return addressOf(memory) + indexOf(lane, 0); });
    wave.setS64(2, addressOf(memory));
    describeRaw(wave, addressOf(memory), size);
    fillData(wave);
  }

  size_t indexOf(unsigned lane, unsigned byte) const {
    return swizzled_ ? (4 * ((byte / 4 * lanes_) + lane)) + (byte % 4) : ((lanes_ - 1 - lane) * laneBytes) + byte;
  }

  /// Dword number `dword` of what a lane loads, extended.
  uint32_t loaded(const Shape& shape, unsigned lane, unsigned dword) const {
    const uint32_t value = peek(memory, indexOf(lane, offset + (4 * dword)), std::min(shape.bytes, 4U));
    return !shape.isSigned ? value : shape.bytes == 1 ? static_cast<int8_t>(value) : static_cast<int16_t>(value);
  }

  std::span<uint8_t> memory;

private:
  unsigned lanes_;
  bool swizzled_;
};

struct Form {
  std::string space, load, store; ///< @ is the data.
};

const Form forms[] = {
    {"flat", "@, v[0:1]", "v[0:1], @"},
    {"global", "@, v2, s[2:3]", "v[0:1], @, off"},
    {"scratch", "@, v2, off", "v2, @, off"},
    {"buffer", "@, v2, s[8:11], s4 offen", "@, v2, s[8:11], s4 offen"},
    {"ds", "@, v2", "v2, @"},
};

std::vector<std::string> spellingsOf(const Form& form, const Shape& shape, bool isLoad) {
  const std::string rest =
      " " + replaced(isLoad ? form.load : form.store, "@", registers('v', 10, shape.bytes)) + " offset:8";
  if (form.space == "ds")
    return {(isLoad ? "ds_load_" : "ds_store_") + shape.lds + rest,
            (isLoad ? "ds_read_" : "ds_write_") + shape.lds + rest};
  const std::string prefix = form.space + (isLoad ? "_load_" : "_store_");
  return {prefix + shape.newer + rest, prefix + shape.older + rest};
}

void checkLoad(TestWave& wave, const std::string& text, std::string_view space, const Shape& shape) {
  const Arena arena(wave, space);
  wave.run(text);
  const bool clearsOtherHalf = wave.target().has(target::Feature::SramEcc) && !wave.machine.eccOff;
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    for (unsigned dword = 0; dword < 5; ++dword) {
      uint32_t expected = noise(10 + dword, lane);
      if (isActive(wave, lane) && 4 * dword < shape.bytes) {
        const uint32_t value = arena.loaded(shape, lane, dword), other = clearsOtherHalf ? 0 : expected;
        expected = shape.half == Half::Whole ? value
                   : shape.half == Half::Low ? (other & 0xffff0000) + (value & 0xffff)
                                             : (other & 0xffff) + (value << 16);
      }
      ASSERT_EQ(wave.v(10 + dword)[lane], expected) << "lane " << lane << ", dword " << dword;
    }
  }
}

void checkStore(TestWave& wave, const std::string& text, std::string_view space, const Shape& shape) {
  const Arena arena(wave, space);
  Bytes expected = copyOf(arena.memory);
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    for (unsigned byte = 0; isActive(wave, lane) && byte < shape.bytes; ++byte)
      expected[arena.indexOf(lane, offset + byte)] =
          noise(10 + (byte / 4), lane) >> ((8 * (byte % 4)) + (shape.half == Half::High ? 16 : 0));
  }
  wave.run(text);
  EXPECT_EQ(copyOf(arena.memory), expected);
}

TEST(Transfer, Loads) {
  for (const Form& form : forms) {
    for (const Shape& shape : loads)
      onMachinesWith(spellingsOf(form, shape, true),
                     [&](TestWave& wave, const std::string& text) { checkLoad(wave, text, form.space, shape); });
  }
}

TEST(Transfer, Stores) {
  for (const Form& form : forms) {
    for (const Shape& shape : stores)
      onMachinesWith(spellingsOf(form, shape, false),
                     [&](TestWave& wave, const std::string& text) { checkStore(wave, text, form.space, shape); });
  }
}

TEST(Transfer, HalfLoadsKeepTheOtherHalfWithoutEcc) {
  TestWave wave("gfx90a");
  wave.machine.eccOff = true;
  checkLoad(wave, "global_load_short_d16_hi v10, v[0:1], off offset:8", "global", loads[13]);
}

TEST(Transfer, ClusterAndMonitoringLoadsArePlain) {
  for (const unsigned bytes : {4, 8, 16}) {
    for (const char* form : {"cluster_load_b# @, v2, s[2:3]", "global_load_monitor_b# @, v[0:1], off",
                             "flat_load_monitor_b# @, v2, s[2:3]"}) {
      TestWave wave("gfx1250");
      const std::string text = replaced(replaced(form, "#", std::to_string(8 * bytes)), "@", registers('v', 10, bytes));
      checkLoad(wave, text + " offset:8", "global", {.bytes = bytes});
    }
  }
}

TEST(Transfer, CacheModifiersChangeNoResult) {
  for (const std::string modifiers :
       {"glc slc", "glc scc", "dlc", "sc0 sc1 nt", "th:TH_LOAD_NT scope:SCOPE_SYS", "nv"}) {
    onMachinesWith("global_load_dword v10, v[0:1], off offset:8 " + modifiers,
                   [](TestWave& wave, const std::string& text) { checkLoad(wave, text, "global", {.bytes = 4}); });
  }
}

TEST(Transfer, CacheControlTouchesNothing) {
  for (const char* line : {"buffer_inv sc0 sc1",
                           "buffer_invl2",
                           "buffer_wbl2",
                           "buffer_wbinvl1",
                           "buffer_wbinvl1_vol",
                           "buffer_gl0_inv",
                           "buffer_gl1_inv",
                           "global_inv scope:SCOPE_DEV",
                           "global_wb scope:SCOPE_SYS",
                           "global_wbinv",
                           "ds_nop",
                           "global_prefetch_b8 v[0:1], off offset:4",
                           "flat_prefetch_b8 v[0:1]",
                           "s_dcache_inv",
                           "s_dcache_inv_vol",
                           "s_dcache_wb",
                           "s_dcache_wb_vol",
                           "s_gl1_inv",
                           "s_dcache_discard s[0:1], 0",
                           "s_dcache_discard_x2 s[0:1], 0",
                           "s_atc_probe 7, s[0:1], 0",
                           "s_atc_probe_buffer 7, s[0:3], 0",
                           "s_prefetch_inst s[0:1], 0, s2, 1",
                           "s_prefetch_inst_pc_rel 0, s2, 1",
                           "s_prefetch_data s[0:1], 0, s2, 1",
                           "s_prefetch_data_pc_rel 0, s2, 1",
                           "s_buffer_prefetch_data s[0:3], 0, s4, 1"}) {
    // Every address here is null, so any access would fault.
    onMachinesWith(line, [](TestWave& wave, const std::string& text) {
      wave.run(text);
      EXPECT_EQ(wave.s, decltype(wave.s){});
    });
  }
}

void checkLoadToLds(TestWave& wave, const std::string& text, std::string_view space, const Shape& shape) {
  const Arena arena(wave, space);
  Bytes expected = copyOf(noisyLds(wave, 2048));
  wave.m0 = 100;
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    for (unsigned dword = 0; isActive(wave, lane) && 4 * dword < shape.bytes; ++dword)
      poke(expected, 100 + offset + (lane * (shape.bytes > 4 ? 16 : 4)) + (4 * dword),
           arena.loaded(shape, lane, dword));
  }
  wave.run(text);
  EXPECT_EQ(wave.lds, expected);
}

TEST(Transfer, LoadsToLds) {
  for (const Shape& shape : std::span(loads, 8)) {
    for (const Form& form : std::span(forms + 1, 3)) {
      if (shape.bytes == 8 || (shape.bytes > 4 && form.space == "scratch"))
        continue;
      const std::string rest = shape.older + form.load.substr(2) + " offset:8";
      onMachinesWith({form.space + "_load_lds_" + rest, form.space + "_load_" + rest + " lds"},
                     [&](TestWave& wave, const std::string& text) { checkLoadToLds(wave, text, form.space, shape); });
    }
  }
}

TEST(Transfer, AsynchronousCopies) {
  for (const unsigned bytes : {1, 4, 8, 16}) {
    for (const std::string form :
         {"global_load_async_to_lds_b# v3, v2, s[2:3]", "cluster_load_async_to_lds_b# v3, v[0:1], off",
          "global_store_async_from_lds_b# v2, v3, s[2:3]"}) {
      SCOPED_TRACE(form);
      TestWave wave("gfx1250");
      const Arena arena(wave, "global");
      Bytes lds = copyOf(noisyLds(wave, 2048)), global = copyOf(arena.memory);
      wave.setV(3, [](unsigned lane) { return lane * 48; });
      for (unsigned lane = 0; lane < 32; ++lane) {
        uint8_t *local = &lds[(lane * 48) + offset], *far = &global[arena.indexOf(lane, offset)];
        if (isActive(wave, lane))
          form.contains("store") ? std::memcpy(far, local, bytes) : std::memcpy(local, far, bytes);
      }
      wave.run(replaced(form, "#", std::to_string(8 * bytes)) + " offset:8");
      EXPECT_EQ(wave.lds, lds);
      EXPECT_EQ(copyOf(arena.memory), global);
    }
  }
}

TEST(Transfer, BlocksMoveTheRegistersThatM0Names) {
  for (const std::string space : {"global", "scratch"}) {
    const std::string address = space == "global" ? "v[0:1]" : "v2";
    onMachinesWith(fmt::format("{0}_store_block {1}, v[10:41], off offset:8\n s_mov_b32 m0, 0b110\n"
                               "{0}_load_block v[50:81], {1}, off offset:8",
                               space, address),
                   [&](TestWave& wave, const std::string& text) {
                     const Arena arena(wave, space);
                     Bytes expected = copyOf(arena.memory);
                     wave.m0 = 0b10011;
                     wave.machine.descriptor.vgprs = 56;
                     wave.run(text);
                     for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
                       for (unsigned dword = 0; dword < 5; ++dword) {
                         const size_t index = arena.indexOf(lane, offset + (4 * dword));
                         if (isActive(wave, lane) && dword != 2 && dword != 3)
                           poke(expected, index, noise(10 + dword, lane));
                         const bool loaded = isActive(wave, lane) && (dword == 1 || dword == 2);
                         ASSERT_EQ(wave.v(50 + dword)[lane], loaded ? peek(expected, index) : 0);
                       }
                     }
                     EXPECT_EQ(copyOf(arena.memory), expected);
                   });
  }
}

TEST(Transfer, AddressesByLane) {
  const std::vector<std::string> spellings[] = {
      {"global_load_dword_addtid v0, s[2:3] offset:8\n global_store_dword_addtid v10, s[2:3] offset:8"},
      {"ds_read_addtid_b32 v0 offset:4\n ds_write_addtid_b32 v10 offset:4"}};
  for (const auto& spelling : spellings) {
    onMachinesWith(spelling, [](TestWave& wave, const std::string& text) {
      const std::span memory = text.starts_with("ds") ? noisyLds(wave, 512) : noisyMemory(wave, 512);
      const Bytes before = copyOf(memory);
      fillData(wave);
      wave.setS64(2, addressOf(memory));
      wave.m0 = 4;
      wave.run(text);
      for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
        const uint32_t old = peek(before, 8 + (4 * lane));
        EXPECT_EQ(wave.v(0)[lane], isActive(wave, lane) ? old : 0);
        EXPECT_EQ(peek(memory, 8 + (4 * lane)), isActive(wave, lane) ? noise(10, lane) : old);
      }
    });
  }
}

TEST(Addressing, GlobalAndScratchModes) {
  struct Case {
    const char* text;
    uint32_t vector;
    int place; ///< From s[2:3] in global memory, or from zero in scratch, where s4 is 8.
  };
  const Case cases[] = {
      {"global_load_dword v1, v0, s[2:3] offset:-12", 4, -8},
      {"global_load_dword v1, v0, s[2:3]", 3, 3},
      {"global_load_b32 v1, v0, s[2:3] offset:4 scale_offset", ~1U, -4},
      {"flat_load_b32 v1, v0, s[2:3] scale_offset", 5, 20},
      {"scratch_load_dword v1, off, s4 offset:4", 99, 12},
      {"scratch_load_dword v1, off, off offset:20", 99, 20},
      {"scratch_load_dword v1, v0, s4 offset:-4", 12, 16},
      {"scratch_load_dword v1, v0, off", 6, 6},
      {"scratch_load_b32 v1, v0, s4 offset:4 scale_offset", 3, 24},
  };
  for (const Case& test : cases) {
    onMachinesWith(test.text, [&](TestWave& wave, const std::string& text) {
      const std::span memory = noisyMemory(wave, 64);
      wave.setScratchBytes(32);
      for (unsigned dword = 0; dword < 8; ++dword)
        wave.scratchDword(3, dword) = peek(memory, 32 + (4 * dword));
      wave.setS64(2, addressOf(memory) + 32);
      wave.s[4] = 8, wave.v(0)[3] = test.vector, wave.exec = 8;
      wave.run(text);
      EXPECT_EQ(wave.v(1)[3], peek(memory, 32 + test.place));
    });
  }
}

TEST(Addressing, VectorOffsetsAreUnsignedBeforeGfx1250) {
  onMachinesWith("global_load_dword v1, v0, s[2:3]", [](TestWave& wave, const std::string& text) {
    const std::span memory = noisyMemory(wave, 4);
    const bool isSigned = wave.target().generation == Generation::Gfx1250;
    wave.setS64(2, addressOf(memory) - (isSigned ? -0x80000000LL : 0x80000000LL));
    wave.v(0)[0] = 0x80000000, wave.exec = 1;
    wave.run(text);
    EXPECT_EQ(wave.v(1)[0], peek(memory, 0));
  });
}

TEST(Addressing, EachFlatLaneFindsItsOwnSpace) {
  onMachinesWith("flat_load_dword v2, v[0:1] offset:4", [](TestWave& wave, const std::string& text) {
    const bool namesLane = wave.target().generation == Generation::Gfx1250;
    wave.run(namesLane ? "s_mov_b64 s[4:5], src_flat_scratch_base_lo" : "s_mov_b64 s[4:5], src_private_base");
    wave.run("s_mov_b64 s[2:3], src_shared_base");
    const std::span global = noisyMemory(wave, 8), lds = noisyLds(wave, 8);
    wave.setScratchBytes(8);
    wave.scratchDword(2, 1) = 22;
    const uint64_t addresses[] = {addressOf(global), wave.s64(2), wave.s64(4) + (namesLane ? 2ULL << 52 : 0), 0};
    wave.setV64(0, [&](unsigned lane) { return addresses[lane % 4]; });
    wave.exec = 0b0111;
    wave.run(text);
    EXPECT_EQ(wave.v(2)[0], peek(global, 4));
    EXPECT_EQ(wave.v(2)[1], peek(lds, 4));
    EXPECT_EQ(wave.v(2)[2], 22);

    wave.exec = 0b1111;
    EXPECT_TRUE(stopsWith(wave, text, ErrorKind::KernelFault));
    EXPECT_EQ(wave.stop.lane, 3);
  });
}

TEST(Addressing, AFlatLaneStaysOutOfOtherLanesScratch) {
  onMachinesWith("flat_load_dword v2, v[0:1]", [](TestWave& wave, const std::string& text) {
    const bool namesLane = wave.target().generation == Generation::Gfx1250;
    wave.run(namesLane ? "s_mov_b64 s[4:5], src_flat_scratch_base_lo" : "s_mov_b64 s[4:5], src_private_base");
    wave.setScratchBytes(8);
    wave.exec = 0b0100;
    // Only gfx1250 has a lane's number in bits 52 and up. Elsewhere they lead out of the aperture.
    for (const uint64_t named : {0, 1, 2}) {
      wave.setV64(0, [&](unsigned) { return wave.s64(4) + (named << 52); });
      if (named == (namesLane ? 2 : 0))
        wave.run(text);
      else
        EXPECT_TRUE(stopsWith(wave, text, ErrorKind::KernelFault)) << named;
    }
  });
}

} // namespace
} // namespace drywave::test
