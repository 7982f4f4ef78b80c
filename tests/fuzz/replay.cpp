// Stands in for libFuzzer: gives a target each file of the folders that are named, and then the same mutations of those
// files on every run.
#include "fuzz.h"
#include "support/wildcards.h"

#include <algorithm>
#include <array>
#include <random>

using namespace drywave;

namespace {

constexpr unsigned mutants = 1000;

void mutate(std::string& text, const std::string& donor, std::mt19937& random) {
  using namespace std::string_view_literals;
  constexpr std::array edges{"\0\0\0\0"sv, "\xff\xff\xff\xff"sv, "\xff\xff\xff\x7f"sv, "0"sv, "-1"sv, "4294967296"sv};
  const size_t place = random() % (text.size() + 1), length = 1 + random() % 16;
  const std::string_view piece = std::string_view(donor).substr(random() % (donor.size() + 1), length);
  const std::string_view edge = edges[random() % edges.size()];
  switch (random() % 6) {
  case 0:
    text.erase(place, length);
    break;
  case 1:
    text.insert(place, piece);
    break;
  case 2:
    text.replace(place, piece.size(), piece);
    break;
  case 3:
    text.replace(place, edge.size(), edge);
    break;
  default:
    if (place < text.size())
      text[place] = static_cast<char>(text[place] ^ 1 << random() % 8);
  }
}

} // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> inputs;
  unsigned accepted = 0, refused = 0;
  for (const std::string folder : std::span(argv + 1, argv + argc)) {
    for (const std::string& name : pathsMatching(folder, "*")) {
      fmt::print(stderr, "{}/{}\n", folder, name);
      inputs.push_back(readTextFile(fmt::format("{}/{}", folder, name)));
      fuzz::isAccepted(asBytes(inputs.back()));
    }
  }
  fuzz::require(!inputs.empty(), "there are inputs");

  std::mt19937 random(1);
  for (unsigned round = 0; round < mutants; ++round) {
    std::string text = inputs[round % inputs.size()];
    for (unsigned changes = 1 + random() % 3; changes != 0; --changes)
      mutate(text, inputs[random() % inputs.size()], random);
    ++(fuzz::isAccepted(asBytes(text)) ? accepted : refused);
  }
  fmt::print("of {} mutations, {} were accepted and {} refused\n", mutants, accepted, refused);
  fuzz::require(accepted != 0 && refused != 0, "the mutations reach both a result and an error");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
