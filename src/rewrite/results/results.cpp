#include "rewrite/results/results.h"

#include "object/kernel_names.h"
#include "support/byte_reader.h"
#include "support/error.h"
#include "support/words.h"

#include <algorithm>

namespace drywave::rewrite {
namespace {

constexpr size_t shownRows = 16, shownWords = 32;

ByteView contentsOf(std::string_view variable, const object::CodeObject& code, ByteView image) {
  const object::Symbol* symbol = code.findSymbol(variable);
  if (symbol == nullptr)
    throw invalidInput("the instrumented code object lacks its variable {}", variable);
  return ByteReader(image, "the code object's image").slice(symbol->address, symbol->size);
}

std::vector<uint64_t> wordsOf(ByteView bytes, size_t wordBytes) {
  std::vector<uint64_t> words;
  for (size_t offset = 0; offset < bytes.size(); offset += wordBytes)
    std::memcpy(&words.emplace_back(), &bytes[offset], std::min(wordBytes, bytes.size() - offset));
  return words;
}

std::string placeOf(const ProbeDescription& description, size_t index) {
  if (index >= description.sites.size())
    return "?";
  const ProbeDescription::Site& site = description.sites[index];
  const std::string function(object::withoutParameters(object::demangle(site.function)));
  const std::string line =
      site.file.empty() ? "" : fmt::format(", {}:{}", site.file.substr(site.file.rfind('/') + 1), site.line);
  return printable(fmt::format("{}  ({} at {:#x}{})", site.instruction, function, site.address, line));
}

std::string countsText(const ProbeResults& results) {
  const std::vector<SiteCounts>& counts = results.counts;
  SiteCounts total;
  std::vector<size_t> reached;
  for (size_t site = 0; site < counts.size(); ++site) {
    total = {total.waves + counts[site].waves, total.lanes + counts[site].lanes};
    if (counts[site].waves != 0)
      reached.push_back(site);
  }
  std::ranges::sort(reached, {}, [&](size_t site) { return std::pair(~counts[site].waves, site); });
  std::string text = fmt::format(": {} reached, {} by a wave, {} by a lane\n", reached.size(),
                                 counted(total.waves, "time"), total.lanes);
  if (!reached.empty())
    text += fmt::format("{:>8} {:>12} {:>14}  instruction\n", "site", "waves", "lanes");
  for (const size_t site : std::span(reached).first(std::min(reached.size(), shownRows)))
    text += fmt::format("{:>8} {:>12} {:>14}  {}\n", site, counts[site].waves, counts[site].lanes,
                        placeOf(results.description, site));
  return reached.size() > shownRows ? text + fmt::format("  and {} more\n", reached.size() - shownRows) : text;
}

std::string traceText(const ProbeResults& results) {
  const std::vector<AccessRecord>& records = results.records;
  std::string text = fmt::format(": {} by a lane, {} recorded{}\n", counted(results.accesses, "time"), records.size(),
                                 records.size() < results.accesses ? " (--records makes room for more)" : "");
  if (!records.empty())
    text += fmt::format("{:>8} {:>4} {:>18}  instruction\n", "site", "lane", "address");
  for (const AccessRecord& record : std::span(records).first(std::min(records.size(), shownRows)))
    text += fmt::format("{:>8} {:>4} {:>#18x}  {}\n", record.site, record.lane, record.address,
                        placeOf(results.description, record.site));
  return records.size() > shownRows ? text + fmt::format("  and {} more\n", records.size() - shownRows) : text;
}

std::string variablesText(const ProbeResults& results) {
  std::string text = "\n";
  for (const auto& [name, words] : results.variables) {
    text += fmt::format("  {} =", printable(object::demangle(name)));
    for (const uint64_t word : std::span(words).first(std::min(words.size(), shownWords)))
      text += fmt::format(" {}", word);
    text += words.size() > shownWords ? fmt::format(" and {} more\n", words.size() - shownWords) : "\n";
  }
  return text;
}

} // namespace

ProbeResults ProbeResults::read(const object::CodeObject& code, uint64_t imageAddress) {
  const ByteView image(reinterpret_cast<const uint8_t*>(imageAddress), code.imageSize());
  ProbeResults results{ProbeDescription::fromJson(asText(contentsOf(descriptionVariable, code, image)))};
  const ProbeDescription& description = results.description;
  for (const std::string& name : description.variables) {
    const ByteView bytes = contentsOf(name, code, image);
    const size_t wordBytes = description.wordBytes != 0 ? description.wordBytes : bytes.size() == 8 ? 8 : 4;
    results.variables.push_back({name, wordsOf(bytes, std::min(wordBytes, sizeof(uint64_t)))});
  }
  if (!description.isBuiltIn || description.probe == "nop")
    return results;
  ByteReader reader(contentsOf(resultsVariable, code, image), "the probe's results");
  if (description.probe == "count") {
    while (results.counts.size() < description.sites.size())
      results.counts.push_back(reader.read<SiteCounts>());
  } else {
    results.accesses = reader.read<AccessRecord>().address;
    while (!reader.atEnd() && results.records.size() < results.accesses)
      results.records.push_back(reader.read<AccessRecord>());
  }
  return results;
}

std::string ProbeResults::text() const {
  const std::string_view builtIn = description.isBuiltIn ? description.probe : std::string_view();
  return fmt::format("probe {} at {}{}", printable(description.probe), counted(description.sites.size(), "site"),
                     builtIn == "count"      ? countsText(*this)
                     : builtIn == "memtrace" ? traceText(*this)
                                             : variablesText(*this));
}

} // namespace drywave::rewrite
