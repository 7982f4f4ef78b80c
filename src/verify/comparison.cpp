#include "verify/comparison.h"

#include "verify/marks.h"
#include "verify/picture.h"

#include <algorithm>

namespace drywave::verify {
namespace {

void addIfWrong(CaseReport& report, Mismatch mismatch) {
  if (mismatch.framesWrong == 0)
    return;
  report.result = std::max(report.result, Result::Failed);
  report.mismatches.push_back(std::move(mismatch));
}

} // namespace

Comparison::Comparison(const Case& testCase, const Expectation& expectation, const Run& run, const Results& results)
    : case_(testCase), expectation_(expectation), buffer_(testCase.buffers[expectation.buffer]),
      layout_(expectation.layout), run_(run), output_(run.outputs.at(buffer_.name)), results_(results) {}

Mismatch Comparison::blank(std::string reference, std::string gate) const {
  return {.output = buffer_.name,
          .reference = std::move(reference),
          .gate = std::move(gate),
          .type = std::string(layout_.element().name),
          .frames = case_.frames};
}

void Comparison::note(Mismatch& mismatch, unsigned frame, uint64_t first, uint64_t count, uint64_t elements) const {
  if (count == 0 || mismatch.framesWrong++ != 0)
    return;
  mismatch.frame = frame;
  mismatch.element = first;
  mismatch.position = describePosition(layout_, first);
  mismatch.actual = describeElement(layout_, load(output_.frames.at(frame)), first);
  mismatch.count = count;
  mismatch.elements = elements;
}

void Comparison::checkAlone(CaseReport& report) const {
  const Gate& gate = expectation_.gate;
  Mismatch nans = blank("", "no-nan"), gaps = blank("", "all-written");
  nans.expected = "a number";
  gaps.expected = "a write to each of its bytes";
  // The count is that of a sample, and says nothing about a GPU that ran every workgroup.
  bool countsWrites = gate.written && run_.isSampled == case_.isSampled();
  for (unsigned frame = 0; frame < case_.frames; ++frame) {
    const Tally nan = gate.noNan ? findNans(layout_, load(output_.frames.at(frame))) : Tally();
    note(nans, frame, nan.first, nan.count, layout_.count());
    const Tally gap = gate.allWritten ? findUnmarked(layout_, load(output_.marks.at(frame))) : Tally();
    note(gaps, frame, gap.first, gap.count, layout_.count());
    if (!countsWrites)
      continue;
    if (const uint64_t count = findMarked(layout_, load(output_.marks.at(frame))).count; count != *gate.written) {
      report.add(Result::Failed, fmt::format("{} elements of {} were written in frame {}, not {}", count,
                                             buffer_.label(), frame, *gate.written));
      countsWrites = false;
    }
  }
  addIfWrong(report, std::move(nans));
  addIfWrong(report, std::move(gaps));
}

std::optional<Mismatch> Comparison::findMismatch(const Source& source, const std::string& name, bool isMasked) const {
  const Gate& gate = expectation_.gate;
  Mismatch mismatch = blank(name, gate.str());
  for (unsigned frame = 0; frame < case_.frames; ++frame) {
    const Blob expected = source(frame);
    if (expected.bytes.empty())
      continue;
    const Bytes actual = load(output_.frames.at(frame)), mask = isMasked ? load(output_.marks.at(frame)) : Bytes();
    const Pair pair{layout_, expected.bytes, actual, mask};
    const Difference difference = asText(actual) != asText(expected.bytes) ? compare(gate, pair) : Difference();
    if (difference.count == 0)
      continue;
    if (mismatch.framesWrong == 0) {
      mismatch.expected = describeElement(layout_, expected.bytes, difference.first);
      mismatch.picture = drawDifference(gate, pair);
    }
    note(mismatch, frame, difference.first, difference.count, difference.compared);
    if (difference.worstError > mismatch.worstError) {
      mismatch.worstError = difference.worstError;
      mismatch.worstFrame = frame;
    }
    mismatch.worstSteps = std::max(mismatch.worstSteps, difference.worstSteps);
    if (difference.psnr)
      mismatch.worstPsnr = std::min(mismatch.worstPsnr.value_or(*difference.psnr), *difference.psnr);
  }
  return mismatch.framesWrong != 0 ? std::optional(std::move(mismatch)) : std::nullopt;
}

bool Comparison::wouldPassUnwritten(const Source& source, bool isMasked) const {
  // What an 'inout' buffer held before each frame is only known while it has never changed.
  const bool startsZeroed = buffer_.role == Buffer::Role::Out;
  if (expectation_.gate.isExact() || (!startsZeroed && output_.isTouched))
    return false;
  bool expectsSomething = false;
  for (unsigned frame = 0; frame < case_.frames; ++frame) {
    const Blob expected = source(frame);
    if (expected.bytes.empty())
      continue;
    const Bytes mask = isMasked ? load(output_.marks.at(frame)) : Bytes();
    const Bytes start = startsZeroed ? Bytes(layout_.bytes) : load(output_.frames.at(frame));
    const Difference difference = compare(expectation_.gate, {layout_, expected.bytes, start, mask});
    if (difference.count != 0)
      return false;
    expectsSomething |= difference.worstError > 0;
  }
  return expectsSomething;
}

void Comparison::conclude(std::optional<Mismatch> mismatch, const Source& source, const std::string& name,
                          bool isMasked, CaseReport& report) const {
  const std::string gate = expectation_.gate.str();
  if (mismatch)
    addIfWrong(report, std::move(*mismatch));
  else if (wouldPassUnwritten(source, isMasked))
    report.add(Result::Unchecked,
               fmt::format("{}: the gate ({}) is so wide that a kernel which never wrote {} would pass",
                           expectation_.origin->place, gate, buffer_.label()));
  else
    report.evidence.push_back(fmt::format("{} agrees with {}: {}", buffer_.label(), name, gate));
}

void Comparison::checkAgainstFile(CaseReport& report) const {
  const Source source = [&](unsigned frame) {
    return expectation_.files.contains(frame) ? expectation_.files.at(frame) : Blob();
  };
  const std::string& name = expectation_.fileName;
  conclude(findMismatch(source, name, run_.isSampled), source, name, run_.isSampled, report);
}

void Comparison::checkAgainst(const Run& other, const std::string& name, CaseReport& report) const {
  if (other.isSampled != run_.isSampled)
    return report.add(Result::Unchecked,
                      fmt::format("a sample of the workgroups, as on the emulator, cannot be compared "
                                  "with all of them, as on a GPU; {} ran the other way",
                                  name));
  const Strings& frames = other.outputs.at(buffer_.name).frames;
  const Source source = [&](unsigned frame) { return Blob::holding(load(frames.at(frame))); };
  const Source unlessEqual = [&](unsigned frame) {
    return frames.at(frame) == output_.frames.at(frame) ? Blob() : source(frame);
  };
  std::optional<Mismatch> mismatch = findMismatch(unlessEqual, name, false);
  if (!mismatch && layout_.element().isFloat() && findNans(layout_, load(frames.back())).count == layout_.count())
    return report.add(
        Result::Unchecked,
        fmt::format("{} ends with nothing but NaNs, so that agreeing on it shows nothing", buffer_.label()));
  conclude(std::move(mismatch), source, name, false, report);
}

} // namespace drywave::verify
