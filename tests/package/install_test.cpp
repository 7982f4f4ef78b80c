#include "fixture.h"
#include "harness/kill.h"
#include "package/archive.h"
#include "package/install.h"
#include "package/sidecar.h"
#include "support/checksum.h"
#include "support/installation.h"

#include <deque>

namespace drywave::package {
namespace {

class Install : public Shipping {
protected:
  Install() {
    verifyAll();
    expect("pack out -o k.tar.zst", 0);
  }

  std::string codeOf(const std::string& label) const { return read(candidate(label) + "/open.hsaco"); }

  /// Writes the archive again as "bad.tar" after an edit of its members, and expects that it changes nothing.
  void expectRefused(const std::function<void(Files&)>& edit, std::string_view message, int status = 2) const {
    Files members = parseArchive(readFile(path("k.tar.zst")));
    edit(members);
    write("bad.tar", formatArchive(members, "bad.tar"));
    expect("install bad.tar --prefix deep/p", status, message);
    EXPECT_FALSE(isFolder(path("deep")));
  }

  /// Changes a member, and its hash in the index too.
  static void forge(Files& members, const std::string& name, const std::string& contents) {
    replace(members["package.json"], sha256Of(asBytes(members.at(name))), sha256Of(asBytes(contents)));
    members[name] = contents;
  }

  static void replace(std::string& text, const std::string& old, const std::string& with) {
    text.replace(text.find(old), old.size(), with);
  }
};

TEST_F(Install, GivesEachTargetItsDefaultOrWhatIsAskedFor) {
  expect("install k.tar.zst --prefix p", 0, "was packed without secret");
  EXPECT_EQ(tree("p").size(), 12U);
  EXPECT_EQ(read("p/gfx1100/open.hsaco"), codeOf("gfx1100-native"));
  EXPECT_EQ(read("p/gfx1103/open.hsaco"), codeOf("gfx1103-lds"));
  expect("install k.tar.zst --prefix p", 0, "is already in");

  expect("install k.tar.zst --prefix p --set exchange=lds", 0, "gfx1201 has no candidate left with exchange=lds");
  EXPECT_EQ(read("p/gfx1100/open.hsaco"), codeOf("gfx1100-lds"));
  EXPECT_EQ(read("p/gfx1201/open.hsaco"), codeOf("gfx1201-native"));
  EXPECT_EQ(read("p/.drywave/replaced/1/gfx1100/open.hsaco"), codeOf("gfx1100-native"));
  expect("install k.tar.zst --prefix p", 0, "p/.drywave/replaced/2");

  expect("install k.tar.zst --prefix . --arch gfx1103 --set exchange=native", 0);
  EXPECT_EQ(read("open.hsaco"), codeOf("gfx1103-native"));
  expect("install k.tar.zst --prefix q --arch gfx942", 2, "nothing for gfx942, only for gfx1100, gfx1103, gfx1201");
  expect("install k.tar.zst --prefix q --arch gfx1201 --set exchange=lds", 2, "no candidate left with exchange=lds");
  expect("install k.tar.zst --prefix q --set exchang=lds", 2, "did you mean exchange?");
  expect("install k.tar.zst --prefix q --set exchange=ds", 2, "the package has lds, native");
  EXPECT_FALSE(isFolder(path("q")));
}

TEST_F(Install, MergesSidecarsByNameAndKeepsTheRest) {
  const std::string rows = "# mine\r\nzoom 00000000000000AA\r\nopen 1111111111111111\r\nsecret 2222222222222222\r\n";
  write("p/capable.txt", rows);
  write("p/secret.hsaco", "my own build");
  expect("install k.tar.zst --prefix p --arch gfx1201", 0);
  EXPECT_EQ(read("p/capable.txt"), fmt::format("# mine\nopen {}\nsecret 2222222222222222\nzoom 00000000000000aa\n",
                                               fnv1aOf(asBytes(codeOf("gfx1201")))));
  EXPECT_EQ(read("p/secret.hsaco"), "my own build");
  EXPECT_EQ(read("p/.drywave/replaced/1/capable.txt"), rows);

  write("q/capable.txt", "# mine\nnot a row\n");
  expect("install k.tar.zst --prefix q --arch gfx1201", 2, "capable.txt:2");
  EXPECT_THAT(tree("q"), ElementsAre(Key("capable.txt")));
}

TEST(Sidecar, ASourceManifestTakesAllOfANamesRowsTogether) {
  Sidecar manifest = Sidecar::parse("b 000000000000000b\r\nb 000000000000000c\rmy c\t000000000000000d\n", "old");
  manifest.merge(Sidecar::parse("b 0000000000000002\nb 0000000000000001\na 0000000000000003\n", "new"));
  EXPECT_EQ(manifest.text(), "a 0000000000000003\nb 0000000000000001\nb 0000000000000002\nmy c 000000000000000d\n");
}

TEST_F(Install, ChecksEveryHashAndTarget) {
  const std::string folder = candidate("gfx1201").substr(4), code = folder + "/open.hsaco";
  const std::string info = folder + "/build-info.json", foreign = codeOf("gfx1100-lds");
  const auto swapCode = [&](Files& members, const std::string& replacement) {
    std::string text = members.at(info);
    replace(text, sha256Of(asBytes(members.at(code))), sha256Of(asBytes(replacement)));
    forge(members, info, text);
    forge(members, code, replacement);
  };
  expectRefused([&](Files& members) { members[code].back() ^= 1; }, "the hash that package.json gives");
  expectRefused([&](Files& members) { forge(members, code, foreign); }, "the hash that build-info.json gives");
  expectRefused([&](Files& members) { swapCode(members, foreign); }, "is code for gfx1100, not for gfx1201");
  expectRefused([&](Files& members) { swapCode(members, members[code] + '\0'); },
                "does not show that this code passed");
  expectRefused([&](Files& members) { members.erase(code); }, "open.hsaco is missing");
  expectRefused([&](Files& members) { members[folder + "/extra"] = ""; }, "extra is not listed");
  expectRefused([](Files& members) { members.erase("package.json"); }, "it has no package.json");
  expectRefused([](Files& members) { replace(members["package.json"], ": 1,", ": 2,"); }, "format version 2", 87);

  const std::string archive = read("k.tar.zst");
  write("cut.tar.zst", archive.substr(0, archive.size() / 2));
  expect("install cut.tar.zst --prefix p", 2, "damaged");
  write("k.tar.zst.sha256", std::string(64, '0'));
  expect("install k.tar.zst --prefix p", 2, "the hash that k.tar.zst.sha256 gives");
}

TEST_F(Install, RefusesWhatWouldLandOutsideThePrefix) {
  for (const std::string& name : Strings{"../escaped", "gfx1201/../../escaped", path("escaped")})
    expectRefused([&](Files& members) { members[name] = "x"; }, "would land outside the prefix");
  expectRefused([](Files& members) { members["..\\escaped"] = "x"; }, "not plain");
  expectRefused([](Files& members) { replace(members["package.json"], "open.hsaco", "../escaped"); }, "outside");
  expectRefused(
      [&](Files& members) {
        const std::string info = candidate("gfx1201").substr(4) + "/build-info.json";
        std::string text = members.at(info);
        replace(text, "\"gfx1201\"", "\"../escaped\"");
        forge(members, info, text);
      },
      "not the name of a target");

  fs::create_symlink("..", path("link"));
  fs::create_hard_link(path("expected.txt"), path("twin"));
  ASSERT_EQ(run({"sh", "-c", "tar cf soft.tar link && tar cf hard.tar expected.txt twin"}).status, 0);
  for (const std::string archive : {"soft.tar", "hard.tar"})
    expect("install " + archive + " --prefix p", 2, "is a link");

  write("outside/open.hsaco", "precious");
  for (const std::string link : {"a/gfx1201", "b/.drywave", "c/gfx1201/open.hsaco"}) {
    createFolder(fs::path(path(link)).parent_path());
    fs::create_symlink(path(link.ends_with("hsaco") ? "outside/open.hsaco" : "outside"), path(link));
    expect("install k.tar.zst --prefix " + link.substr(0, 1), 2, "it is a link");
  }
  EXPECT_EQ(tree("outside"), (Files{{"open.hsaco", "precious"}}));
  EXPECT_FALSE(has("escaped"));
}

TEST_F(Install, SeveralAtOnceTakeTurns) {
  std::deque<Process> installs;
  for (const char* value : {"exchange=lds", "exchange=native", "exchange=lds", "exchange=native"})
    installs.emplace_back(
        command({"sh", "-c", R"("$0" install k.tar.zst --prefix p --set $1 2>>log)", installation::program(), value}));
  for (Process& each : installs)
    EXPECT_TRUE(each.wait().succeeded()) << read("log");
  const std::string value = BuildInfo::read(path("p/gfx1100")).variant.at(0).second;
  EXPECT_EQ(read("p/gfx1100/open.hsaco"), codeOf("gfx1100-" + value));
  EXPECT_EQ(read("p/gfx1103/open.hsaco"), codeOf("gfx1103-" + value));
}

/// The install replaces files, adds a target, merges a sidecar and removes a record, among a user's own files.
TEST_F(Install, AKillAtAnyStepLeavesAllOfTheOldOrAllOfTheNew) {
  expect("install k.tar.zst --prefix start/gfx1100 --arch gfx1100", 0);
  fs::remove_all(path("start/gfx1100/.drywave"));
  write("start/gfx1100/capable.txt", read("start/gfx1100/capable.txt") + "mine 0123456789abcdef\n");
  write("start/game.exe", "a user's file");
  fs::remove(path(candidate("gfx1100-lds") + "/validation.json"));
  expect(fmt::format("pack {} {} -o next.tar --allow-unverified", candidate("gfx1100-lds"), candidate("gfx1201")), 0);

  const Package package = Package::read(path("next.tar"));
  const auto installNext = [&] { install(choose(package, {}), path("p"), Layout::FolderForEachTarget); };
  const auto reset = [&] {
    fs::remove_all(path("p"));
    fs::copy(path("start"), path("p"), fs::copy_options::recursive);
  };
  reset();
  installNext();
  const Files before = tree("start"), after = tree("p"), kept = tree("p/.drywave");
  ASSERT_TRUE(before.contains("gfx1100/validation.json") && !after.contains("gfx1100/validation.json"));

  unsigned step = 0, stayedOld = 0;
  for (reset(); harness::killAtStep(step, installNext); reset(), ++step) {
    const Files found = tree("p");
    ASSERT_TRUE(found == before || found == after) << "step " << step;
    stayedOld += found == before;
    {
      const Prefix clearsUp(path("p"));
    }
    ASSERT_TRUE(tree("p") == found) << "step " << step;
    for (const fs::path& entry : fs::recursive_directory_iterator(path("p")))
      ASSERT_FALSE(fs::is_symlink(entry)) << entry << ", step " << step;
    installNext();
    ASSERT_TRUE(tree("p") == after && tree("p/.drywave") == kept) << "step " << step;
  }
  EXPECT_GT(stayedOld, 20U);
  EXPECT_GT(step - stayedOld, 20U);
  RecordProperty("kills", static_cast<int>(step));
}

} // namespace
} // namespace drywave::package
