// Branches, calls, endings, messages and the wave's own state.
#include "support/machines.h"
#include "support/witness.h"

namespace drywave::test {
namespace {

using enum ErrorKind;

TEST(Control, ConditionalBranches) {
  const std::pair<std::string, bool (*)(const TestWave&)> cases[] = {
      {"s_branch", [](const TestWave&) { return true; }},
      {"s_cbranch_scc0", [](const TestWave& wave) { return !wave.scc; }},
      {"s_cbranch_scc1", [](const TestWave& wave) { return wave.scc; }},
      {"s_cbranch_vccz", [](const TestWave& wave) { return wave.vcc << (64 - wave.waveSize()) == 0; }},
      {"s_cbranch_vccnz", [](const TestWave& wave) { return wave.vcc << (64 - wave.waveSize()) != 0; }},
      {"s_cbranch_execz", [](const TestWave& wave) { return wave.exec == 0; }},
      {"s_cbranch_execnz", [](const TestWave& wave) { return wave.exec != 0; }},
      {"s_cbranch_cdbgsys", [](const TestWave&) { return false; }},
      {"s_cbranch_cdbguser", [](const TestWave&) { return false; }},
      {"s_cbranch_cdbgsys_or_user", [](const TestWave&) { return false; }},
      {"s_cbranch_cdbgsys_and_user", [](const TestWave&) { return false; }},
  };
  constexpr uint64_t masks[] = {0, 4, 1ULL << 40};
  for (const auto& [name, taken] : cases) {
    onMachinesWith(name + " over\n s_mov_b32 s0, 0\n over:", [&](TestWave& wave, const std::string& text) {
      for (unsigned state = 0; state < 18; ++state) {
        wave.s[0] = 1, wave.scc = state % 2 != 0, wave.vcc = masks[state / 2 % 3];
        activate(wave, masks[state / 6]);
        wave.run(text);
        EXPECT_EQ(wave.s[0], taken(wave)) << state;
      }
    });
  }
}

TEST(Control, LoopsBackwards) {
  onMachinesWith("again: s_add_u32 s0, s0, s1\n s_sub_u32 s1, s1, 1\n s_cbranch_scc0 again",
                 [](TestWave& wave, const std::string& text) {
                   wave.s[1] = 100;
                   wave.run(text);
                   EXPECT_EQ(wave.s[0], 5050);
                 });
}

TEST(Control, CallsAndReturns) {
  const std::string body = "s_add_u32 s0, s0, 1\n s_branch done\n"
                           "callee: s_mul_i32 s0, s0, 10\n s_setpc_b64 s[30:31]\n done:";
  onMachinesWith("s_call_b64 s[30:31], callee\n" + body, [](TestWave& wave, const std::string& text) {
    wave.s[0] = 4;
    wave.run(text);
    EXPECT_EQ(wave.s[0], 41);
    EXPECT_EQ(wave.s64(30), TestWave::codeAddress() + 4);
  });
  onMachinesWith("s_getpc_b64 s[2:3]\n s_swappc_b64 s[30:31], s[30:31]\n" + body,
                 [](TestWave& wave, const std::string& text) {
                   wave.s[0] = 4;
                   wave.setS64(30, TestWave::codeAddress() + 16);
                   wave.run(text);
                   EXPECT_EQ(wave.s[0], 41);
                   EXPECT_EQ(wave.s64(2), TestWave::codeAddress() + 4);
                   EXPECT_EQ(wave.s64(30), TestWave::codeAddress() + 8);
                 });
}

TEST(Control, AddsToTheProgramCounter) {
  TestWave wave("gfx1250");
  wave.setS64(2, -12);
  wave.run("s_add_pc_i64 8\n s_mov_b32 s0, 7\n s_branch done\n s_add_pc_i64 s[2:3]\n s_mov_b32 s0, 9\n done:");
  EXPECT_EQ(wave.s[0], 7);
}

TEST(Control, SubvectorLoopsRunEachBusyHalf) {
  for (const uint64_t exec : {someLanes, someLanes << 32, someLanes >> 32, uint64_t{0}}) {
    TestWave wave("gfx1030", 64);
    wave.exec = exec;
    wave.run("s_subvector_loop_begin s0, done\n body: s_add_u32 s1, s1, 1\n v_add_nc_u32 v0, s1, v0\n"
             "s_subvector_loop_end s0, body\n done:");
    EXPECT_EQ(wave.exec, exec);
    for (unsigned lane = 0; lane < 64; ++lane)
      EXPECT_EQ(wave.v(0)[lane], !isActive(wave, lane) ? 0 : lane >= 32 && exec << 32 != 0 ? 2 : 1) << lane;
  }
}

TEST(Control, Endings) {
  for (const char* ending : {"s_endpgm", "s_endpgm_saved", "s_setkill 1"}) {
    onMachinesWith(std::string(ending) + "\n s_trap 2", [](TestWave& wave, const std::string& text) {
      wave.run(text);
      EXPECT_TRUE(wave.ended);
    });
  }
  const std::pair<const char*, const char*> faults[] = {{"s_trap 2", "trapped"},
                                                        {"s_sethalt 1", "halted"},
                                                        {"s_sendmsghalt 1", "halted"},
                                                        {"s_code_end", "past the end"}};
  for (const auto& [fault, words] : faults) {
    onMachinesWith(fault, [&](TestWave& wave, const std::string& text) {
      EXPECT_TRUE(stopsWith(wave, text, KernelFault, words));
      recordChecked(text.substr(0, text.find(' ')), Witness::Own);
    });
  }
}

TEST(Control, SomeInstructionsChangeNothingInOneWave) {
  for (const char* line : {"s_nop 3",
                           "s_delay_alu 1",
                           "s_clause 1",
                           "s_setprio 1",
                           "s_setprio_inc_wg 1",
                           "s_wakeup",
                           "s_version 1",
                           "s_incperflevel 1",
                           "s_decperflevel 1",
                           "s_ttracedata",
                           "s_ttracedata_imm 1",
                           "s_inst_prefetch 1",
                           "s_icache_inv",
                           "s_waitcnt_depctr 0",
                           "s_waitcnt 0",
                           "s_waitcnt_expcnt null, 0",
                           "s_waitcnt_vmcnt null, 0",
                           "s_waitcnt_vscnt null, 0",
                           "s_waitcnt_lgkmcnt null, 0",
                           "s_wait_expcnt 0",
                           "s_wait_bvhcnt 0",
                           "s_wait_xcnt 0",
                           "s_wait_event 0",
                           "s_wait_idle",
                           "s_wait_loadcnt 0",
                           "s_wait_storecnt 0",
                           "s_wait_samplecnt 0",
                           "s_wait_dscnt 0",
                           "s_wait_kmcnt 0",
                           "s_wait_asynccnt 0",
                           "s_wait_tensorcnt 0",
                           "s_wait_loadcnt_dscnt 0",
                           "s_wait_storecnt_dscnt 0",
                           "s_sleep 1",
                           "s_sleep_var s2",
                           "s_monitor_sleep 1",
                           "s_barrier",
                           "s_trap 3",
                           "s_sethalt 0",
                           "s_setkill 0",
                           "s_barrier_signal -1\n s_barrier_wait -1",
                           "s_barrier_signal -3\n s_barrier_wait -3",
                           "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"}) {
    onMachinesWith(std::string(line) + "\n s_mov_b32 s0, 1", [](TestWave& wave, const std::string& text) {
      activate(wave, someLanes);
      const uint64_t exec = wave.exec;
      wave.run(text);
      EXPECT_EQ(wave.s, decltype(wave.s){1});
      EXPECT_EQ(wave.exec, exec);
      EXPECT_FALSE(wave.scc || wave.ended || !wave.messages.empty());
    });
  }
}

TEST(Control, Barriers) {
  TestWave wave("gfx1250");
  wave.run("s_barrier_signal_isfirst -1\n s_barrier_wait -1");
  EXPECT_TRUE(wave.scc);
  wave.run("s_barrier_signal_isfirst -3");
  EXPECT_FALSE(wave.scc);
  for (const char* text : {"s_barrier_signal 1", "s_barrier_signal m0", "s_barrier_wait 1"})
    EXPECT_TRUE(stopsWith(wave, text, Unsupported, "named barriers"));
}

TEST(Control, Messages) {
  onMachinesWith("s_sendmsg sendmsg(MSG_INTERRUPT)", [](TestWave& wave, const std::string& text) {
    wave.m0 = 77;
    wave.run(text);
    EXPECT_EQ(wave.messages, (decltype(wave.messages){{1, 77}}));
    EXPECT_TRUE(stopsWith(wave, "s_sendmsg 9", Unsupported, "message 9"));
  });
  TestWave wave("gfx1100");
  wave.s[0] = 5;
  wave.run("s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)");
  EXPECT_EQ(wave.s[0], 0);
  EXPECT_TRUE(stopsWith(wave, "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_TBA)", Unsupported));
}

TEST(Control, ClocksAdvance) {
  for (const char* read :
       {"s_memtime s[0:1]", "s_memrealtime s[0:1]", "s_get_shader_cycles_u64 s[0:1]",
        "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)", "s_getreg_b32 s0, hwreg(HW_REG_SHADER_CYCLES)",
        "s_getreg_b32 s0, hwreg(HW_REG_SHADER_CYCLES_LO)"}) {
    // A clock that stood still would make this an endless loop, which is a fault.
    onMachinesWith(
        fmt::format("{0}\n s_mov_b32 s2, s0\n again: {0}\n s_cmp_eq_u32 s0, s2\n s_cbranch_scc1 again", read),
        [](TestWave& wave, const std::string& text) {
          wave.run(text, Engines::Interpreter);
          EXPECT_NE(wave.s[0], wave.s[2]);
        });
  }
}

TEST(WaveState, ModeChangesApplyToLaterInstructions) {
  for (const std::string set : {"s_setreg_imm32_b32 hwreg(1, 0, 2), 5", "s_setreg_b32 hwreg(1, 0, 2), s4"}) {
    onMachinesWith(set + "\n v_add_f32 v0, 1.0, v1\n s_getreg_b32 s0, hwreg(1, 0, 8)\n s_getreg_b32 s1, hwreg(1, 6, 3)",
                   [](TestWave& wave, const std::string& text) {
                     wave.mode = 0x70, wave.s[4] = 5, wave.v(1)[0] = std::bit_cast<uint32_t>(1e-20F);
                     wave.run(text);
                     EXPECT_EQ(wave.v(0)[0], 0x3f800001); // Rounded up.
                     EXPECT_EQ(wave.s[0], 0x71);
                     EXPECT_EQ(wave.s[1], 1);
                     EXPECT_EQ(wave.mode, 0x71);
                   });
  }
}

TEST(WaveState, HardwareRegisters) {
  TestWave wave("gfx1030");
  wave.setScratchBytes(16);
  wave.scc = true, wave.vcc = 0, wave.s[1] = 9;
  wave.run("s_getreg_b32 s0, hwreg(HW_REG_STATUS, 0, 11)\n s_getreg_b32 s1, hwreg(HW_REG_HW_ID1)\n"
           "s_getreg_b32 s2, hwreg(HW_REG_FLAT_SCR_LO)\n s_getreg_b32 s3, hwreg(HW_REG_FLAT_SCR_HI)\n"
           "s_getreg_b32 s4, hwreg(HW_REG_SH_MEM_BASES, 16, 16)\n s_mov_b64 s[6:7], src_shared_base\n"
           "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2");
  EXPECT_EQ(wave.s[0], 0b100'0100'0001);
  EXPECT_EQ(wave.s[1], 0);
  EXPECT_EQ(wave.s64(2), wave.scratchAddress());
  EXPECT_EQ(wave.s[4] << 16, wave.s[7]);
  EXPECT_TRUE(stopsWith(wave, "s_setreg_imm32_b32 hwreg(HW_REG_FLAT_SCR_LO), 4", Unsupported, "scratch"));
  EXPECT_TRUE(stopsWith(wave, "s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)", Unsupported, "hardware register 3"));
}

TEST(WaveState, VectorInstructionsCanBeSkipped) {
  for (const uint32_t position : {0, 1}) {
    TestWave wave("gfx942");
    wave.lds.resize(4);
    wave.s[0] = 2, wave.s[1] = position;
    wave.run("s_setvskip s0, s1\n v_mov_b32 v1, 7\n s_mov_b32 s2, 8\n ds_inc_u32 v0, v1\n s_setvskip 0, 0\n"
             "v_mov_b32 v2, 9");
    EXPECT_EQ(wave.v(1)[5], position == 1 ? 0 : 7);
    EXPECT_EQ(wave.s[2], 8);
    EXPECT_EQ(wave.v(2)[5], 9);
  }
}

TEST(WaveState, Gfx9RegisterIndexing) {
  TestWave wave("gfx942");
  for (unsigned number = 10; number < 20; ++number)
    wave.setV(number, [&](unsigned lane) { return (number * 100) + lane; });
  wave.s[0] = 0x103, wave.m0 = 0xffff'0000;
  wave.run("s_set_gpr_idx_on s0, gpr_idx(SRC0)\n v_mov_b32 v0, v10\n v_readlane_b32 s1, v10, 2\n"
           "s_set_gpr_idx_idx 5\n s_set_gpr_idx_mode gpr_idx(SRC1,DST)\n v_sub_u32 v20, v12, v10\n"
           "s_set_gpr_idx_off\n s_set_gpr_idx_mode gpr_idx(SRC0)\n v_mov_b32 v1, v10");
  EXPECT_EQ(wave.v(0)[1], 1301);
  EXPECT_EQ(wave.s[1], 1302);
  EXPECT_EQ(wave.v(25)[1], -300);
  EXPECT_EQ(wave.v(1)[1], 1001);
  EXPECT_EQ(wave.m0, 0xffff'1005);
}

TEST(WaveState, Gfx9RegisterIndexingMovesTheLaneThatIsWritten) {
  TestWave wave("gfx942");
  wave.v(13)[4] = 1, wave.s[0] = 3, wave.exec = 1;
  wave.run("s_set_gpr_idx_on s0, gpr_idx(DST)\n v_writelane_b32 v10, 7, 5\n s_set_gpr_idx_off");
  EXPECT_EQ(wave.v(13)[5], 7);
  EXPECT_EQ(wave.v(13)[4], 1);
  EXPECT_EQ(wave.v(10)[5], 0);
}

TEST(WaveState, VgprsReachIntoAUnifiedFileAndNoFurther) {
  TestWave unified("gfx942"), split("gfx908");
  for (TestWave* wave : {&unified, &split})
    wave->machine.descriptor.vgprs = wave->machine.descriptor.accVgprs = 8;
  unified.run("v_mov_b32 v9, 7\n v_accvgpr_read_b32 v0, a1");
  EXPECT_EQ(unified.v(0)[0], 7);
  EXPECT_TRUE(unified.tryRun("v_mov_b32 v16, 7"));
  EXPECT_TRUE(split.tryRun("v_mov_b32 v9, 7"));
}

TEST(WaveState, VgprBanks) {
  TestWave wave("gfx1250");
  wave.lds.resize(8);
  wave.v(257)[0] = 4, wave.v(514)[0] = 30, wave.v(771)[0] = 500;
  wave.exec = 1;
  wave.run("s_set_vgpr_msb 0x79\n v_add3_u32 v0, v1, v2, v3\n ds_store_b32 v1, v2\n ds_load_b32 v5, v1\n"
           "s_getreg_b32 s0, hwreg(1, 12, 8)\n s_setreg_imm32_b32 hwreg(1, 0, 2), 0x6000\n v_mov_b32 v6, v1\n"
           "s_set_vgpr_msb 0x4100\n v_mov_b32 v7, 1");
  EXPECT_EQ(wave.v(256)[0], 534);
  EXPECT_EQ(wave.lds[4], 30);
  EXPECT_EQ(wave.v(261)[0], 30);
  EXPECT_EQ(wave.s[0], 0b11'10'01'01);
  EXPECT_EQ(wave.v(518)[0], 4);
  EXPECT_EQ(wave.v(7)[0], 1);
}

} // namespace
} // namespace drywave::test
