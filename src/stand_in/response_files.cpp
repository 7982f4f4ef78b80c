#include "stand_in/response_files.h"

#include "support/error.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

namespace drywave::stand_in {

std::vector<std::string> withResponseFilesExpanded(const std::vector<std::string>& arguments) {
  llvm::SmallVector<const char*> words;
  for (const std::string& argument : arguments)
    words.push_back(argument.c_str());
  llvm::BumpPtrAllocator storage;
  if (llvm::Error error =
          llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    throw invalidInput("{}", llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

std::string asResponseFile(const std::vector<std::string>& arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    for (const char letter : argument)
      text += std::string_view(" \t\r\n\\\"'").contains(letter) ? std::string{'\\', letter} : std::string{letter};
    text += '\n';
  }
  return text;
}

} // namespace drywave::stand_in
