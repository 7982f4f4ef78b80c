#include "instrument/subject.h"

#include "check/code/tools.h"
#include "rewrite/instrument/probe_source.h"
#include "support/file.h"
#include "support/hash.h"

#include <gtest/gtest.h>

namespace drywave::test {

void Subject::compile(const std::string& which, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-nogpuinc", "-nogpulib", "-D" + which});
  gpu.compileFile("tests/instrument/kernels.hip", flags);
}

void Subject::assemble(std::string_view body, uint32_t maxThreads, unsigned vgprs) {
  const target::Target& target = *gpu.device.target().target;
  const bool isUnified = target.has(target::Feature::UnifiedVgprFile);
  gpu.compile("kernel.s", fmt::format(R"(
.text
.globl kernel
.p2align 8
.type kernel, @function
kernel:
{0}
.rodata
.p2align 6
.amdhsa_kernel kernel
  .amdhsa_kernarg_size 12
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_sgpr {1}
  .amdhsa_next_free_vgpr {2}
  {3}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: kernel, .symbol: kernel.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8, .sgpr_count: {1},
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .max_flat_workgroup_size: {4}, .vgpr_count: {2},
     .wavefront_size: {5},
     .args: [{{.value_kind: global_buffer, .offset: 0, .size: 8}}, {{.value_kind: by_value, .offset: 8, .size: 4}}]}}
.end_amdgpu_metadata
)",
                                      body, target.resources.maxSgprs, isUnified && vgprs == 256 ? 512 : vgprs,
                                      isUnified ? fmt::format(".amdhsa_accum_offset {}", vgprs) : "", maxThreads,
                                      target.defaultWaveSize()));
}

std::string Subject::storeV1(bool isGfx12) {
  return fmt::format("s_load_dwordx2 s[4:5], s[0:1], 0\nv_mov_b32 v2, {}\nv_mad_u32_u24 v0, s2, v2, v0\n"
                     "v_lshlrev_b32 v0, 2, v0\n{}\nglobal_store_dword v0, v1, s[4:5]\ns_endpgm\n",
                     block, isGfx12 ? "s_wait_idle" : "s_waitcnt 0");
}

object::CodeObject Subject::compileProbe(std::string_view source) const {
  const std::string path = cacheFolder("sources/" + hashOf(asBytes(source)).substr(0, 16)) + "/probe.hip";
  if (!isFile(path))
    writeFile(path, source);
  const MappedFile file(
      rewrite::compileProbe(toolchain::Toolchain::find(), {.flags = {"-nogpuinc", "-nogpulib"}}, path, "probe", code())
          .path);
  return {file.bytes(), file.owner()};
}

void Subject::load(Bytes rewritten) {
  const auto bytes = std::make_shared<const Bytes>(std::move(rewritten));
  gpu.module = std::make_shared<device::Module>(gpu.device, object::CodeObject(*bytes, bytes));
  for (const object::Function& function : object::functionsOf(code()))
    for (const check::Finding& finding : check::checkFunction(code(), function, check::codeTools).findings)
      ADD_FAILURE() << function.name << ": " << finding.summary << " at " << finding.sites.front().instruction;
}

std::vector<unsigned> Subject::run(std::string_view kernel) {
  out = gpu.allocate<unsigned>(threads);
  gpu.launch(kernel, {blocks}, {block}, out, seed);
  return {out, out + threads};
}

} // namespace drywave::test
