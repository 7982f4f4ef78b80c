// Every kind of file, made by the real tools, whole and damaged.
#include "fixture.h"
#include "inspect/figures.h"
#include "support/error.h"

namespace drywave::test {
namespace {

class Containers : public Files {
protected:
  void clang(Arguments flags) const {
    flags.insert(flags.begin(), {"clang-22", "-x", "hip", "kernels.hip", "-O3", "-nogpuinc", "-nogpulib", "-c",
                                 "--offload-arch=gfx1100", "--offload-arch=gfx942"});
    mustRun(flags);
  }

  void buildForWindows() const {
    clang({"--target=x86_64-pc-windows-msvc", "-oa.obj"});
    mustRun({"lld-link-22", "/dll", "/noentry", "/force:unresolved", "/out:a.dll", "a.obj"});
    mustRun({"lld-link-22", "/lib", "/out:a.lib", "a.obj"});
  }

  void buildRelocatable() const {
    compile("a.s", "gfx942", {"--emit", "asm", "-g"});
    mustRun({"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c", "a.s", "-ogpu.o"});
  }

  void expectBothTargets(const std::string& file) const {
    const json objects = report({"inspect", file})["objects"];
    ASSERT_EQ(column(objects, "target"), json::array({"gfx1100", "gfx942"})) << file;
    EXPECT_EQ(named(objects[1]["kernels"], "blur")["lds"], 16384) << file;
  }

  /// In this process, since there are thousands of them.
  static bool isRefused(const std::string& bytes) {
    try {
      object::forEachBundle(asBytes(bytes), nullptr, [](const object::Bundle& bundle, const std::string&) {
        for (const object::Entry& entry : bundle.entries) {
          const inspect::Item item(entry, {});
          for (const object::Function& function : item.functions())
            inspect::figuresOf(item, function);
        }
      });
      return false;
    } catch (const Error&) {
      return true;
    }
  }
};

TEST_F(Containers, ElfHostFiles) {
  clang({"-fPIC", "-oa.o"});
  clang({"--offload-compress", "-ocompressed.o"});
  mustRun({"ld.lld-22", "-shared", "a.o", "-o", "a.so"});
  mustRun({"ld.lld-22", "--unresolved-symbols=ignore-all", "-e0", "a.o", "-o", "program"});
  for (const char* file : {"a.o", "compressed.o", "a.so", "program"})
    expectBothTargets(file);
}

TEST_F(Containers, WindowsFiles) {
  buildForWindows();
  for (const char* file : {"a.obj", "a.dll", "a.lib"})
    expectBothTargets(file);
}

TEST_F(Containers, Archives) {
  clang({"-oa name that is too long for the header.o"});
  write("notes.txt", "odd");
  write("plain.c", "int answer = 42;");
  mustRun({"clang-22", "-c", "plain.c"});
  for (const std::string format : {"gnu", "bsd"}) {
    mustRun({"llvm-ar-22", "rc", "--format=" + format, format + ".a", "notes.txt", "plain.o",
             "a name that is too long for the header.o"});
    expectBothTargets(format + ".a");
    EXPECT_EQ(report({"inspect", format + ".a"})["objects"][0]["member"], "a name that is too long for the header.o");
  }
  mustRun({"llvm-ar-22", "rc", "plain.a", "plain.o"});
  mustRun({"llvm-ar-22", "rcT", "thin.a", "plain.o"});
  EXPECT_THAT(complaint({"inspect", "plain.a"}), HasSubstr("no member of this archive holds GPU code"));
  EXPECT_THAT(complaint({"inspect", "thin.a"}), HasSubstr("thin archive"));
}

TEST_F(Containers, ARelocatableCodeObjectHasTheFiguresOfItsLinkedForm) {
  buildRelocatable();
  mustRun({"ld.lld-22", "-shared", "gpu.o", "-o", "gpu.hsaco"});
  const json object = report({"inspect", "gpu.o"})["objects"][0];
  EXPECT_EQ(object["form"], "relocatable");
  EXPECT_EQ(object["kernels"].size(), 2);
  EXPECT_EQ(object["kernels"], report({"inspect", "gpu.hsaco"})["objects"][0]["kernels"]);
}

TEST_F(Containers, BitcodeIsNamedAsSuch) {
  clang({"-fgpu-rdc", "--no-offload-new-driver", "-oold.o"});
  clang({"-fgpu-rdc", "--offload-new-driver", "-onew.o"});
  clang({"-fgpu-rdc", "--offload-device-only", "--gpu-bundle-output", "-odevice.bundle"});
  for (const char* file : {"old.o", "new.o", "device.bundle"}) {
    const json objects = report({"inspect", file})["objects"];
    EXPECT_EQ(column(objects, "target"), json::array({"gfx1100", "gfx942"})) << file;
    EXPECT_EQ(column(objects, "form"), json::array({"bitcode", "bitcode"})) << file;
    EXPECT_THAT(text({"inspect", file, "--arch", "gfx942"}, 1), HasSubstr("LLVM bitcode, as -fgpu-rdc leaves it"));
    EXPECT_THAT(complaint({"launch", file, "--grid", "1", "--block", "1"}), HasSubstr("-fgpu-rdc"));
  }
  EXPECT_EQ(text({"extract", "new.o", "-o", "out", "--arch", "gfx942"}), "out/new-1.gfx942.bc\n");
  mustRun({"llvm-dis-22", "out/new-1.gfx942.bc"});
  EXPECT_THAT(text({"inspect", "out/new-1.gfx942.bc"}), HasSubstr("LLVM bitcode"));
}

TEST_F(Containers, DamageIsReportedWithItsCause) {
  buildForWindows();
  compile("a.hsaco", "gfx942");
  write("empty", "");
  write("zeros", std::string(100, '\0'));
  write("cut.hsaco", read("a.hsaco").substr(0, 1000));
  write("cut.dll", read("a.dll").substr(0, 4000));
  write("cut.lib", read("a.lib").substr(0, 4000));
  EXPECT_THAT(complaint({"inspect", "missing"}), HasSubstr("cannot read missing"));
  EXPECT_THAT(complaint({"inspect", "."}), HasSubstr("directory"));
  EXPECT_THAT(complaint({"inspect", "empty"}), HasSubstr("empty: this is neither"));
  EXPECT_THAT(complaint({"inspect", "zeros"}), HasSubstr("zeros: this is neither"));
  EXPECT_THAT(complaint({"inspect", "cut.hsaco", "--json"}), HasSubstr("cut.hsaco: the ELF file"));
  EXPECT_THAT(complaint({"extract", "cut.dll", "-o", "out"}), HasSubstr("cut.dll: the PE file"));
  EXPECT_THAT(complaint({"diff", "a.hsaco", "cut.lib"}), HasSubstr("cut.lib: the archive"));
}

TEST_F(Containers, NoDamagedByteOrLostEndDoesHarm) {
  buildForWindows();
  buildRelocatable();
  clang({"-fgpu-rdc", "--offload-new-driver", "-onew.o"});
  for (const char* file : {"a.obj", "a.dll", "a.lib", "gpu.o", "new.o"}) {
    std::string bytes = read(file);
    unsigned refused = 0;
    for (size_t at = 0; at < bytes.size(); ++at) {
      for (const char damage : {'\xff', '9'}) {
        const char original = std::exchange(bytes[at], damage);
        refused += isRefused(bytes) ? 1 : 0;
        bytes[at] = original;
      }
      if (at % 7 == 0)
        refused += isRefused(bytes.substr(0, at)) ? 1 : 0;
    }
    EXPECT_FALSE(isRefused(bytes)) << file;
    EXPECT_GT(refused, bytes.size() / 14) << file;
  }
}

} // namespace
} // namespace drywave::test
