// Builds examples/window_attention, and runs each candidate against attention computed here in doubles, and verifies
// it.
#include "project.h"
#include "support/text.h"

#include <cmath>
#include <cstring>
#include <filesystem>
#include <random>

namespace drywave::harness {
namespace {

constexpr size_t windows = 2, windowSize = 32, headSize = 16;
constexpr size_t elements = windows * windowSize * headSize;

using Floats = std::vector<float>;

std::vector<double> attention(const Floats& q, const Floats& k, const Floats& v, const Floats& bias) {
  std::vector<double> out(elements);
  for (size_t query = 0; query < windows * windowSize; ++query) {
    const size_t first = query / windowSize * windowSize;
    double total = 0;
    for (size_t key = first; key < first + windowSize; ++key) {
      double product = 0;
      for (size_t i = 0; i < headSize; ++i)
        product += double{q[query * headSize + i]} * k[key * headSize + i];
      const double weight = std::exp(product / std::sqrt(headSize) + bias[query + windowSize - 1 - key]);
      total += weight;
      for (size_t i = 0; i < headSize; ++i)
        out[query * headSize + i] += weight * v[key * headSize + i];
    }
    for (size_t i = 0; i < headSize; ++i)
      out[query * headSize + i] /= total;
  }
  return out;
}

TEST_F(Build, EveryVariantOfTheExampleComputesAttention) {
  std::mt19937 random(1);
  const auto input = [&](const char* name, size_t count) {
    Floats numbers(count);
    for (float& number : numbers)
      number = std::uniform_real_distribution<float>(-2, 2)(random);
    write(name, std::string_view(reinterpret_cast<const char*>(numbers.data()), count * sizeof(float)));
    return numbers;
  };
  const Floats q = input("q", elements), k = input("k", elements), v = input("v", elements);
  const std::vector<double> expected = attention(q, k, v, input("bias", 2 * windowSize - 1));

  std::filesystem::copy(projectFile("examples/window_attention"), path("example"));
  const Strings folders = candidates("example");
  EXPECT_EQ(folders.size(), 4U * 3 * 2 + 2 * 2);
  const std::map<std::string, std::string> telltales{
      {"'native'", "v_permlanex16"}, {"'ds'", "ds_swizzle"}, {"'lds'", "ds_store"}};
  std::map<std::string, std::string> resultsByNumerics;
  for (const std::string& folder : folders) {
    SCOPED_TRACE(folder);
    for (const auto& [exchange, instruction] : telltales)
      EXPECT_EQ(read(folder + "/window_attention.s").contains(instruction), info(folder, "/laneExchange") == exchange);
    const Outcome outcome = drywave(split("launch " + folder +
                                              "/window_attention.hsaco --grid 2 --block 32 --arg in:q "
                                              "--arg in:k --arg in:v --arg in:bias --arg out:result:4096",
                                          ' '));
    ASSERT_EQ(outcome.status, 0) << outcome;
    const std::string bytes = read("result");
    EXPECT_TRUE(resultsByNumerics.emplace(info(folder, "/numerics"), bytes).first->second == bytes);
    Floats result(elements);
    std::memcpy(result.data(), bytes.data(), elements * sizeof(float));
    for (size_t i = 0; i < elements; ++i)
      ASSERT_NEAR(result[i], expected[i], 2e-6) << i;
  }
  EXPECT_TRUE(resultsByNumerics.at("'reference'") != resultsByNumerics.at("'bounded'"));

  const Outcome verified = drywave({"verify", "out", "--engine", "interp"});
  EXPECT_EQ(verified.status, 0) << verified;
  for (const std::string& folder : folders)
    EXPECT_EQ(info(folder, "/validation"), "'passed'") << folder;
  expectFailure("example --arch gfx1201 --set laneExchange=lds", 2, "only the native exchange is supported on gfx12");
}

} // namespace
} // namespace drywave::harness
