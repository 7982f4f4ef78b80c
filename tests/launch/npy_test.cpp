#include "support/error.h"
#include "support/npy.h"

#include <gtest/gtest.h>

namespace drywave::npy {
namespace {

Bytes fileWith(std::string_view header, size_t dataBytes, char version = 1) {
  const std::string length = {static_cast<char>(header.size()), 0, 0, 0};
  const std::string text = std::string("\x93NUMPY") + version + '\0' + length.substr(0, version == 1 ? 2 : 4) +
                           std::string(header) + std::string(dataBytes, 'x');
  return {text.begin(), text.end()};
}

TEST(Npy, ReadsTheHeadersThatNumpyWrites) {
  EXPECT_EQ(parse(fileWith("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }   \n", 24)).layout,
            (Layout{"<f4", {2, 3}}));
  EXPECT_EQ(parse(fileWith("{'descr': '|u1', 'fortran_order': True, 'shape': (5,), }\n", 5, 2)).layout,
            (Layout{"|u1", {5}}));
  EXPECT_EQ(parse(fileWith(R"({"shape":(),"fortran_order":False,"descr":"<c16"})", 16, 3)).elements.size(), 16);
}

TEST(Npy, RefusesWhatAKernelWouldMisread) {
  for (const char* header : {
           "{'descr': '>f4', 'fortran_order': False, 'shape': (6,)}",
           "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3)}",
           "{'descr': '|O', 'fortran_order': False, 'shape': (3,)}",
           "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (6,)}",
           "{'descr': '<f4', 'fortran_order': False, 'shape': (7,)}",
           "{'descr': '<f4', 'fortran_order': False, 'shape': (5,)}",
           "{'descr': '<f4', 'fortran_order': False, 'shape': (-6,)}",
           "{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387910,)}",
           "{'descr': '<f4', 'shape': (6,)}",
       })
    EXPECT_THROW(parse(fileWith(header, 24)), Error) << header;
}

TEST(Npy, RefusesEveryTruncation) {
  const Bytes elements(12, 1), file = format({{"<i2", {3, 2}}, elements});
  EXPECT_EQ((file.size() - elements.size()) % 64, 0);
  EXPECT_EQ(parse(file).layout, (Layout{"<i2", {3, 2}}));
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_THROW(parse(ByteView(file).first(size)), Error) << size;
}

} // namespace
} // namespace drywave::npy
