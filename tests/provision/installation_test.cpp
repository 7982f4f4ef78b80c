// drywave as `cmake --install` leaves it, in a prefix that has since been moved.
#include "mocks.h"
#include "support/installation.h"

namespace drywave::provision {
namespace {

class Installed : public Mocks {
protected:
  Installed() {
    setVariable("TREE", installation::root());
    shell("cmake --install \"$TREE\" --prefix first; mv first prefix");
  }
};

TEST_F(Installed, HasAllOfTheProductAndNamesNoFolderOfTheBuild) {
  EXPECT_EQ(shell("cd prefix; find lib/drywave share/drywave | sort"),
            shell("cd \"$TREE\"; find lib/drywave share/drywave | sort"));
  EXPECT_EQ(shell("ls prefix/bin; find -L prefix -type l"), "drywave\n");
  for (const std::string file :
       {"man/man1/drywave.1", "bash-completion/completions/drywave", "zsh/site-functions/_drywave",
        "doc/drywave/copyright", "doc/drywave/docs/install.md", "doc/drywave/examples/matmul.hip"})
    EXPECT_TRUE(has("prefix/share/" + file)) << file;
  EXPECT_EQ(shell("grep -rlF -e \"$TREE/\" -e \"$PWD/first\" prefix || true"), "");
}

TEST_F(Installed, ServesPkgConfigAndFindPackage) {
  write("main.c", "#include <drywave.h>\n#include <stdio.h>\nint main(void) { return printf(\"drywave %s\\n\", "
                  "drywave_version()) < 0; }");
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(drywave 0.1 REQUIRED)\n"
                          "add_executable(user main.c)\ntarget_link_libraries(user drywave::api)");
  shell(R"(export PKG_CONFIG_PATH="$PWD/prefix/lib/pkgconfig" CC="$CLANG"
           "$CC" main.c $(pkg-config --cflags --libs drywave)
           cmake -B b -DCMAKE_PREFIX_PATH="$PWD/prefix"; cmake --build b)");
  for (const std::string program : {"./a.out", "b/user"}) {
    EXPECT_EQ(shell(program), shell("prefix/bin/drywave --version"));
    EXPECT_THAT(shell("ldd " + program), HasSubstr("libdrywave.so.1 => " + path("prefix/lib")));
  }
}

} // namespace
} // namespace drywave::provision
