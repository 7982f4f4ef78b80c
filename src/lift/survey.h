// Whether real code can be run, found by decoding and lifting all of it.
#pragma once

#include "isa/decoder.h"
#include "object/functions.h"
#include "support/error.h"

#include <functional>
#include <map>
#include <unordered_map>

namespace drywave::lift {

/// Real code repeats itself, so a surveyor remembers the encodings that it has lifted.
class Surveyor {
public:
  struct Verdict {
    std::string_view mnemonic; ///< Empty for words that do not decode.
    uint8_t size = 0;
    std::optional<Error> refusal;
  };

  /// Judges the instructions in order. Nothing after a word that does not decode can be trusted, so that ends it.
  void survey(const target::Target& target, const object::Function& function,
              const std::function<void(const Verdict&)>& visit);

private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  /// For one target and wave size.
  struct Judge {
    Judge(const target::Target& target, unsigned waveSize)
        : target(target), waveSize(waveSize), decoder(target, waveSize) {}
    Verdict judge(ByteView code, uint64_t address);

    const target::Target& target;
    unsigned waveSize;
    isa::Decoder decoder;
    std::unordered_map<std::string, std::string_view, Hash, std::equal_to<>> lifted;
  };

  std::map<std::pair<std::string_view, unsigned>, Judge> judges_;
};

} // namespace drywave::lift
