// The report as JUnit XML and as a web page. Names come from users' files, so each goes through `escapeMarkup`.
#include "support/markup.h"

#include "support/text.h"
#include "verify/report.h"

#include <algorithm>

namespace drywave::verify {
namespace {

// JUnit.

class TestSuite {
public:
  explicit TestSuite(const CandidateReport& candidate) : name_(escapeMarkup(candidate.name)) {
    for (const CaseReport& each : candidate.cases)
      add(each.name, each.result, each.messages(), each.seconds.value_or(0));
    // Without this, a candidate with an unrun kernel would look as if all were well.
    if (!candidate.problems.empty())
      add("(candidate)", candidate.result, candidate.problems, 0);
  }

  std::string xml() const {
    return fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
                       "  </testsuite>\n",
                       name_, elements_.size(), std::ranges::count(elements_, "failure"),
                       std::ranges::count(elements_, "error"), std::ranges::count(elements_, "skipped"), body_);
  }

private:
  void add(const std::string& name, Result result, const Strings& messages, double seconds) {
    const std::string& element = elements_.emplace_back(result == Result::Passed    ? ""
                                                        : result == Result::Skipped ? "skipped"
                                                        : result >= Result::Failed  ? "failure"
                                                                                    : "error");
    body_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.6f}")", name_, escapeMarkup(name), seconds);
    const std::string text = join(messages, "\n");
    body_ += element.empty() ? "/>\n"
                             : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                                           escapeMarkup(split(text, '\n').front()), escapeMarkup(text));
  }

  std::string name_, body_;
  Strings elements_;
};

// The page.

constexpr std::string_view pageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>drywave verify</title>
<style>
:root { color-scheme: light dark; --line: #8884; --passed: #1a7f37; --failed: #cf222e; --pending: #9a6700; }
@media (prefers-color-scheme: dark) { :root { --passed: #56d364; --failed: #ff7b72; --pending: #e3b341; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: 0; }
p, summary, h3, li { overflow-wrap: anywhere; }
h3 { font-size: 1rem; margin: 1rem 0 .25rem; }
p, ul { margin: .25rem 0; }
small, .skipped, figcaption { color: GrayText; font-weight: normal; }
.matrix { overflow-x: auto; margin: 1.5rem 0; }
table { border-collapse: collapse; }
.matrix th, .matrix td { border: 1px solid var(--line); padding: .35rem .8rem; text-align: center; white-space: nowrap; }
.matrix a { color: inherit; text-decoration: none; }
.matrix td.failed { background: #f003; }
.matrix td.pending { background: #fb03; }
.passed { color: var(--passed); }
.failed, .faulted { color: var(--failed); font-weight: 600; }
.pending, .unchecked, .unsupported, .not-run { color: var(--pending); font-weight: 600; }
details { border-top: 1px solid var(--line); padding: .5rem 0; }
details > div { margin: .5rem 0 .5rem 1.2rem; }
summary { cursor: pointer; }
.facts th { text-align: left; font-weight: normal; color: GrayText; padding-right: 1rem; }
.facts td, pre { font: 13px/1.5 ui-monospace, monospace; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8881; padding: .5rem; margin: .25rem 0; }
figure { margin: .5rem 0; }
img { max-width: 100%; image-rendering: pixelated; }
</style>
)";

std::string base64(ByteView bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - start);
    uint32_t group = 0;
    for (size_t index = 0; index < count; ++index)
      group |= bytes[start + index] << (16 - 8 * index);
    for (size_t index = 0; index < 4; ++index)
      text += index <= count ? digits[group >> (18 - 6 * index) & 63] : '=';
  }
  return text;
}

std::string each(const Strings& texts, std::string_view tag, std::string_view prefix = {}) {
  std::string html;
  for (const std::string& text : texts)
    html += fmt::format("<{0}>{1}{2}</{0}>\n", tag, prefix, escapeMarkup(text));
  return html;
}

std::string htmlOf(const Mismatch& mismatch) {
  std::string html = fmt::format("<p>{}</p>\n<table class=\"facts\">\n", escapeMarkup(mismatch.headline()));
  for (const auto& [name, fact] : mismatch.facts())
    html += fmt::format("<tr><th>{}<td>{}\n", name, escapeMarkup(fact));
  html += "</table>\n";
  if (!mismatch.picture.empty())
    html += fmt::format("<figure><img alt=\"The two results and their difference\" src=\"data:image/png;base64,{}\">\n"
                        "<figcaption>Expected, found, and where they differ: red beyond the gate, blue within it."
                        "</figcaption></figure>\n",
                        base64(mismatch.picture));
  return html;
}

std::string htmlOf(const CaseReport& report, bool isTimed) {
  std::string html = fmt::format("<h3>{0} <span class=\"{1}\">{1}</span> <small>{2}</small></h3>\n",
                                 escapeMarkup(report.name), nameOf(report.result),
                                 isTimed && report.seconds ? fmt::format("{:.3f} ms", *report.seconds * 1e3) : "");
  for (const Mismatch& mismatch : report.mismatches)
    html += htmlOf(mismatch);
  html += each(report.problems, "pre");
  return report.evidence.empty() ? html : html + "<ul>\n" + each(report.evidence, "li") + "</ul>\n";
}

std::string htmlOf(const CandidateReport& candidate, size_t number) {
  std::string body = each(candidate.problems, "pre") + each(candidate.notes, "p", "Note: ");
  for (const CaseReport& report : candidate.cases)
    body += htmlOf(report, candidate.method.engine == "hip");
  return fmt::format("<details{0}><summary id=\"c{1}\"><span class=\"{2}\">{2}</span> {3}{4}</summary><div>\n{5}"
                     "</div></details>\n",
                     candidate.result > Result::Passed ? " open" : "", number, candidate.status(),
                     escapeMarkup(candidate.name), candidate.isControl ? " <small>control</small>" : "", body);
}

} // namespace

std::string Report::junit() const {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"drywave verify\">\n";
  for (const CandidateReport& candidate : candidates)
    xml += TestSuite(candidate).xml();
  return xml + "</testsuites>\n";
}

std::string Report::html() const {
  const Table matrix = table();
  std::string html =
      fmt::format("{}<h1>{}</h1>\n<p>{}</p>\n{}<div class=\"matrix\"><table>\n<tr><td>{}", pageHead, summary(),
                  escapeMarkup(provenance()), each(warnings, "p", "Warning: "), each(matrix.variants, "th"));
  for (const Table::Row& row : matrix.rows) {
    html += fmt::format("<tr><th>{}</th>", escapeMarkup(row.target));
    for (const CandidateReport* cell : row.cells)
      html += cell == nullptr
                  ? "<td>"
                  : fmt::format(R"(<td class="{0}"><a href="#c{1}">{0}</a>)", cell->status(), cell - candidates.data());
    html += '\n';
  }
  html += "</table></div>\n";
  for (const bool needsAttention : {true, false})
    for (size_t number = 0; number < candidates.size(); ++number)
      if ((candidates[number].result > Result::Passed) == needsAttention)
        html += htmlOf(candidates[number], number);
  return html + "</html>\n";
}

} // namespace drywave::verify
