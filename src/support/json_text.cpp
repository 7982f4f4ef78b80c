// The library can call a check back for each value, but then takes quadratic time over a list of objects.
#include "support/json_text.h"

#include "support/error.h"
#include "support/limits.h"
#include "support/text_file.h"

namespace drywave {

std::string decodeJson(ByteView file) {
  limits::checkSize("the JSON", file.size(), limits::json);
  std::string text = decodeText(file);
  std::vector<unsigned> keysOfOpenValues;
  bool isInString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (isInString || letter == '"') {
      isInString ^= letter == '"';
      i += letter == '\\';
    } else if (letter == '[' || letter == '{') {
      if (keysOfOpenValues.size() == limits::nesting)
        throw invalidInput("it is nested too deeply: JSON may have {} levels", limits::nesting);
      keysOfOpenValues.push_back(0);
    } else if (!keysOfOpenValues.empty()) {
      if (letter == ']' || letter == '}')
        keysOfOpenValues.pop_back();
      else if (letter == ':' && ++keysOfOpenValues.back() > limits::keysInTable)
        throw invalidInput("an object has more than {} keys", limits::keysInTable);
    }
  }
  return text;
}

} // namespace drywave
