#include "inspect/json_writer.h"

#include "inspect/output.h"

#include <llvm/Support/JSON.h>

namespace drywave::inspect {
namespace {

llvm::json::Value valueOf(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? llvm::json::Value(text) : llvm::json::Value(llvm::json::fixUTF8(text));
}

/// Strings are written a letter at a time, which is slow in LLVM's unbuffered string stream.
class BufferedText : public llvm::raw_ostream {
public:
  ~BufferedText() override { flush(); }

  std::string text;

private:
  void write_impl(const char* start, size_t size) override { text.append(start, size); }
  uint64_t current_pos() const override { return text.size(); }
};

} // namespace

struct JsonWriter::State {
  enum class Scope : uint8_t { Object, Array, Element };

  BufferedText stream;
  llvm::json::OStream json{stream};
  std::vector<Scope> open{Scope::Element};
  Output output;

  void close() {
    const Scope scope = open.back();
    open.pop_back();
    scope == Scope::Array ? json.arrayEnd() : json.objectEnd();
    if (scope != Scope::Element)
      json.attributeEnd();
  }
};

JsonWriter::JsonWriter() : state_(std::make_unique<State>()) { state_->json.objectBegin(); }

JsonWriter::~JsonWriter() {
  // LLVM insists on a whole document, even one that an error has kept from being printed.
  while (!state_->open.empty())
    state_->close();
}

void JsonWriter::text(std::string_view key, std::string_view value) { state_->json.attribute(key, valueOf(value)); }
void JsonWriter::number(std::string_view key, std::optional<uint64_t> value) { state_->json.attribute(key, value); }
void JsonWriter::flag(std::string_view key, bool value) { state_->json.attribute(key, value); }
void JsonWriter::null(std::string_view key) { state_->json.attribute(key, nullptr); }
void JsonWriter::element(std::string_view value) { state_->json.value(valueOf(value)); }

void JsonWriter::beginObject(std::string_view key) {
  state_->json.attributeBegin(key);
  state_->json.objectBegin();
  state_->open.push_back(State::Scope::Object);
}

void JsonWriter::beginArray(std::string_view key) {
  state_->json.attributeBegin(key);
  state_->json.arrayBegin();
  state_->open.push_back(State::Scope::Array);
}

void JsonWriter::beginElement() {
  state_->json.objectBegin();
  state_->open.push_back(State::Scope::Element);
}

void JsonWriter::end() {
  state_->close();
  state_->output.write(state_->stream.text);
  state_->stream.text.clear();
}

void JsonWriter::finish() {
  state_->close();
  state_->stream.flush();
  state_->output.write(state_->stream.text + '\n');
  state_->output.flush();
}

} // namespace drywave::inspect
