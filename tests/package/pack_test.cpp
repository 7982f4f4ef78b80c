#include "fixture.h"
#include "support/checksum.h"
#include "support/installation.h"

namespace drywave::package {
namespace {

using Pack = Shipping;

TEST_F(Pack, GivesTheSameBytesWhateverThePlaceTimeOrderOrMask) {
  fs::copy(path("out"), path("other"), fs::copy_options::recursive);
  verifyAll();
  expect("verify other --engine interp", 0);
  for (const fs::path& file : fs::recursive_directory_iterator(path("other")))
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(5000));
  for (const std::string extension : {".tar.zst", ".tar.gz", ".tar"}) {
    expect("pack out -o first" + extension, 0, "packed 5 candidates");
    const Outcome outcome = run({"sh", "-c", R"(umask 77; cd other; TZ=Asia/Tokyo "$0" pack $(ls -dr gfx*) -o "$1")",
                                 installation::program(), "../second" + extension});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(read("first" + extension) == read("second" + extension)) << extension;
  }
  EXPECT_EQ(run({"sha256sum", "--check", "first.tar.zst.sha256"}).output, "first.tar.zst: OK\n");
  EXPECT_THAT(run({"tar", "--utc", "-tvf", "first.tar.gz"}).output, HasSubstr("1970-01-01 00:00 package.json"));
  EXPECT_THAT(read("first.tar"), Not(HasSubstr(path(""))));
}

TEST_F(Pack, LeavesOutWhatIsNotRedistributableUnlessAsked) {
  verifyAll();
  expect("pack out -o open.tar", 0, "left out as not redistributable: secret");
  const std::string secret = read(candidate("gfx1100-native") + "/secret.hsaco");
  EXPECT_FALSE(read("open.tar").contains(secret));
  EXPECT_THAT(Package::read(path("open.tar")).candidates.at(0).files,
              ElementsAre(Key("build-info.json"), Key("capable.txt"), Key("open.hsaco"), Key("validation.json")));
  expect("pack out -o all.tar --include-non-redistributable", 0);
  EXPECT_TRUE(read("all.tar").contains(secret));
}

TEST_F(Pack, RefusesWhatIsPendingFailedOrChanged) {
  expect("pack out -o k.tar.zst", 1, "(pending): it has not been verified");
  verifyAll();
  const std::string code = candidate("gfx1100-lds") + "/open.hsaco", original = read(code);
  write(code, original + '\0');
  const Outcome changed = expect("pack out -o k.tar.zst", 1, "(changed): open.hsaco has changed");
  EXPECT_THAT(changed.errors, Not(HasSubstr("gfx1100-native")));
  write(code, original);

  write("expected.txt", "abd\n");
  expect("pack out -o k.tar.zst", 1, "(changed): the data file expected.txt has changed");
  expect("verify out --engine interp", 1);
  expect("pack out -o k.tar.zst --json", 1, "(failed)");
  EXPECT_FALSE(has("k.tar.zst") || has("k.tar.zst.sha256"));
}

TEST_F(Pack, RecordsWhatItWasToldToLetThrough) {
  verifyAll();
  const std::string folder = candidate("gfx1201");
  write(folder + "/open.hsaco", read(folder + "/open.hsaco") + '\0');
  expect("pack out -o k.tar --allow-unverified", 0, "warning: gfx1201");
  EXPECT_THAT(read("k.tar"), HasSubstr("\"allowUnverified\": true"));

  expect("install k.tar --prefix p", 0, "was packed unverified (changed)");
  const BuildInfo installed = BuildInfo::read(path("p/gfx1201"));
  EXPECT_EQ(installed.validation, "pending");
  EXPECT_EQ(installed.modules.at(0).sha256, sha256Of(readFile(path("p/gfx1201/open.hsaco"))));
  EXPECT_FALSE(has("p/gfx1201/validation.json"));
  EXPECT_EQ(BuildInfo::read(path("p/gfx1100")).validation, "passed");
}

TEST_F(Pack, RefusesBadInput) {
  expect("pack out -o k.rar --allow-unverified", 2, "must end in .tar.zst");
  expect("pack out -o absent/k.tar --allow-unverified", 2, "cannot write");
  expect("pack absent -o k.tar", 2, "absent is not a folder");
  fs::copy(path(candidate("gfx1201")), path("twin"));
  expect("pack out twin -o k.tar", 2, "the same target and variant");
  write("twin/open.hsaco", read(candidate("gfx1100-lds") + "/open.hsaco"));
  expect("pack twin -o k.tar --allow-unverified", 2, "open.hsaco is code for gfx1100, not for gfx1201");
}

TEST_F(Pack, TakesAPortersCandidateWithItsSidecars) {
  const std::string code = read(candidate("gfx1201") + "/open.hsaco");
  write("porter/blur.hsaco", code);
  write("porter/blur.stdout.log", "blur 0123456789abcdef\n");
  write("porter/notes.txt", "Not a sidecar.\n");
  write("porter/fast.txt", "# Made by a script\r\nblur " + fnv1aOf(asBytes(code)) + "\r\n");
  write("porter/build-info.json", "\xef\xbb\xbf{\"validation\": \"passed\", \"laneExchange\": \"ds\",\r\n"
                                  "\"architecture\": \"gfx1201\", \"modules\": {\"name\": \"blur\", \"sha256\": \"" +
                                      sha256Of(asBytes(code)) + "\"}}\r\n");
  expect("pack porter -o k.tar.zst", 1, "there is no record of that");
  expect("pack porter -o k.tar.zst --allow-unverified", 0);
  expect("install k.tar.zst --prefix p --arch gfx1201 --set laneExchange=ds", 0);
  EXPECT_THAT(tree("p"), ElementsAre(Key("blur.hsaco"), Key("build-info.json"), Key("fast.txt")));
}

} // namespace
} // namespace drywave::package
