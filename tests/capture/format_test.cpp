#include "capture/relocation.h"
#include "capture/words.h"
#include "harness/errors.h"
#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave::capture {
namespace {

using testing::HasSubstr;

class Format : public testing::Test, protected harness::Workspace {
protected:
  Format() {
    write("porter/args.bin", std::string(20, '\1'));
    write("porter/alloc-7.bin", std::string(64, '\0'));
  }

  Capture readWith(const std::string& manifest) const {
    write("porter/manifest.txt", manifest);
    return Capture::read(path("porter"));
  }

  const std::string start = "kernel blur\nlaunch 4 2 1 64 1 1 128\nalloc 7 7f0000001000 64\n";
};

TEST_F(Format, ReadsAPortersCapture) {
  const Capture capture = readWith("\xef\xbb\xbfpointer 12 7 48\r\nkernel blur\r\n\r\nlaunch 4  2 1\t64 1 1 128\r\n"
                                   "alloc 7 0x7F0000001000 64");
  EXPECT_EQ(capture.kernel, "blur");
  EXPECT_EQ(capture.grid, (Dim3{4, 2, 1}));
  EXPECT_EQ(capture.sharedBytes, 128U);
  EXPECT_EQ(capture.allocations.at(0).address, 0x7f0000001000U);
  EXPECT_FALSE(capture.hasResults);
  const Bytes arguments = Relocation(capture, {0x5000}).arguments();
  EXPECT_EQ(wordAt(arguments, 4), 0x0101010101010101U);
  EXPECT_EQ(wordAt(arguments, 12), 0x5030U);
}

TEST_F(Format, KeepsItsOwnFactsOutOfThePortersManifest) {
  Capture capture = readWith(start + "pointer 0 7 0\n");
  const std::string plainHash = capture.hash();
  capture.workItems = {250, 2, 1};
  capture.stackBytes = 512;
  capture.cooperative = capture.hasResults = true;
  capture.allocations[0].after = Bytes(64, 9);
  capture.allocations[0].variable = "table";
  capture.pointers.push_back({7, 32, 7, 0, Pointer::Form::Image});
  capture.write(path("copy"));
  EXPECT_EQ(read("copy/manifest.txt"), start + "pointer 0 7 0\n");
  EXPECT_EQ(read("copy/drywave.txt"), "version 1\nwork-items 250 2 1\nstack 512\ncooperative\nresults\n"
                                      "variable 7 table\nchanged 7\ninner 7 32 7 0 image\n");
  EXPECT_EQ(Capture::read(path("copy")).hash(), capture.hash());
  EXPECT_NE(capture.hash(), plainHash);
  EXPECT_THAT(harness::errorFrom([&] { capture.write(path("copy")); }), HasSubstr("never overwritten"));
}

TEST_F(Format, MovesOnlyTheAddressOfADescriptor) {
  Capture capture = readWith(start);
  setWord(capture.allocations[0].before, 0, 0xabcdef'7f00000010);
  setWord(capture.allocations[0].before, 32, 0xabcd'7f0000001004);
  capture.pointers = {{7, 0, 7, 0, Pointer::Form::Image}, {7, 32, 7, 4, Pointer::Form::Buffer}};
  const Relocation relocation(capture, {0x123400});
  Bytes moved = relocation.contents(0);
  EXPECT_EQ(wordAt(moved, 0), 0xabcdef'0000001234U);
  EXPECT_EQ(wordAt(moved, 32), 0xabcd'000000123404U);
  relocation.restore(0, moved);
  EXPECT_EQ(moved, capture.allocations[0].before);
}

TEST_F(Format, RefusesDamageWithItsPlace) {
  for (const auto& [line, message] :
       std::map<std::string, std::string>{{"pointer 13 7 0", "does not fit in the 20 bytes"},
                                          {"pointer 18446744073709551615 7 0", "does not fit"},
                                          {"pointer 0 7 65", "points 65 bytes into allocation 7, which has 64"},
                                          {"pointer 0 8 0", "there is no allocation 8"},
                                          {"pointer 0 7 -4", "manifest.txt:4: '-4' is not a number"},
                                          {"pointer 0 7", "ends too early"},
                                          {"pointer 0 7 0 0", "more than it should"},
                                          {"alloc 7 0 64", "listed twice"},
                                          {"alloc 8 0 64", "alloc-8.bin"},
                                          {"kernel again", "'kernel' does not belong here"},
                                          {"texture 1", "'texture' does not belong here"}})
    EXPECT_THAT(harness::errorFrom([&] { readWith(start + line); }), HasSubstr(message));
  EXPECT_THAT(harness::errorFrom([&] { readWith("kernel blur\nalloc 7 0 63"); }), HasSubstr("has 64 bytes, not 63"));
  EXPECT_THAT(harness::errorFrom([&] { readWith("kernel blur"); }), HasSubstr("a 'launch' line"));
  write("porter/drywave.txt", "version 2\n");
  EXPECT_THAT(harness::errorFrom([&] { readWith(start); }), HasSubstr("format version 2"));
}

} // namespace
} // namespace drywave::capture
