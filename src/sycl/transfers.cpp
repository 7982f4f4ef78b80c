// Copies, fills and hints, for buffers and for USM.
#include "sycl/buffer.h"

#include <algorithm>
#include <cstring>

namespace drywave::sycl {
namespace {

void copy(const Submission& submission, void* target, const void* source, size_t size) {
  if (size != 0)
    hip::memcpyAsync(target, source, size, hip::memcpyDefault, submission.stream());
}

void copyRows(const Submission& submission, void* target, size_t targetPitch, const void* source, size_t sourcePitch,
              size_t width, size_t rows) {
  require(targetPitch >= width && sourcePitch >= width, Result::InvalidSize);
  if (width != 0 && rows != 0)
    hip::memcpy2dAsync(target, targetPitch, source, sourcePitch, width, rows, hip::memcpyDefault, submission.stream());
}

/// Where a box of bytes lies in memory that is laid out in rows and slices.
struct Box {
  /// A pitch of zero means that there are no gaps.
  Box(const Extent& origin, const Extent& shape, size_t givenRowPitch, size_t givenSlicePitch)
      : shape(shape), rowPitch(givenRowPitch != 0 ? givenRowPitch : shape.bytes),
        slicePitch(givenSlicePitch != 0 ? givenSlicePitch : rowPitch * shape.rows),
        offset(origin.bytes + origin.rows * rowPitch + origin.slices * slicePitch) {
    require(shape.bytes != 0 && shape.rows != 0 && shape.slices != 0, Result::InvalidSize);
  }

  char* in(void* memory) const { return static_cast<char*>(memory) + offset; }
  char* in(const Buffer& buffer, const Submission& submission, Access access) const {
    return buffer.at(submission, access, offset,
                     (shape.slices - 1) * slicePitch + (shape.rows - 1) * rowPitch + shape.bytes);
  }

  Extent shape;
  size_t rowPitch, slicePitch, offset;
};

void copyBox(const Submission& submission, char* target, const Box& to, const char* source, const Box& from) {
  for (size_t slice = 0; slice < to.shape.slices; ++slice)
    copyRows(submission, target + slice * to.slicePitch, to.rowPitch, source + slice * from.slicePitch, from.rowPitch,
             to.shape.bytes, to.shape.rows);
}

/// Whether the bytes repeat with that period.
bool repeats(std::string_view pattern, size_t period) {
  return pattern.size() % period == 0 && pattern.starts_with(pattern.substr(period));
}

/// HIP fills with at most four bytes. A longer pattern is set once, and then what is done is doubled. A copy from the
/// host would be shorter to write, but would wait for the stream.
void fill(const Submission& submission, char* start, size_t size, const char& first, size_t patternSize) {
  require(patternSize != 0 && size % patternSize == 0, Result::InvalidSize);
  const std::string_view pattern(&first, patternSize);
  if (size == 0)
    return;
  if (repeats(pattern, 1))
    return hip::memsetD8Async(start, first, size, submission.stream());
  if (uint32_t word = 0; repeats(pattern, sizeof word) && reinterpret_cast<uintptr_t>(start) % sizeof word == 0) {
    std::memcpy(&word, &first, sizeof word);
    return hip::memsetD32Async(start, word, size / sizeof word, submission.stream());
  }
  for (size_t i = 0; i < patternSize; ++i)
    hip::memsetD8Async(start + i, pattern[i], 1, submission.stream());
  for (size_t done = patternSize; done < size; done *= 2)
    copy(submission, start + done, start, std::min(done, size - done));
}

void fillRows(const Submission& submission, char* start, size_t pitch, size_t width, size_t rows, const char& pattern,
              size_t patternSize) {
  require(pitch >= width, Result::InvalidSize);
  fill(submission, start, rows != 0 ? width : 0, pattern, patternSize);
  for (size_t done = 1; done < rows; done *= 2)
    copyRows(submission, start + done * pitch, pitch, start, pitch, width, std::min(done, rows - done));
}

/// Only shared memory moves, and a hint that HIP cannot follow is no error.
bool takesHints(const Submission& submission, const void* start, size_t size) {
  const Allocation allocation = submission.queue().context->allocationAt(start);
  require(allocation.type == UsmType::Unknown ||
              size <= allocation.size - (static_cast<const char*>(start) - allocation.start),
          Result::InvalidSize);
  return allocation.type == UsmType::Shared && size != 0;
}

void advise(const Submission& submission, const void* start, size_t size, Advice flags) {
  struct Counterpart {
    Advice flag;
    hip::Advice advice;
    bool isForHost = false;
  };
  using enum hip::Advice;
  constexpr auto counterparts = std::to_array<Counterpart>({
      {Advice::SetReadMostly, SetReadMostly},
      {Advice::ClearReadMostly, UnsetReadMostly},
      {Advice::SetPreferredLocation, SetPreferredLocation},
      {Advice::ClearPreferredLocation, UnsetPreferredLocation},
      {Advice::SetPreferredLocationHost, SetPreferredLocation, true},
      {Advice::ClearPreferredLocationHost, UnsetPreferredLocation, true},
      {Advice::SetAccessedByDevice, SetAccessedBy},
      {Advice::ClearAccessedByDevice, UnsetAccessedBy},
      {Advice::SetAccessedByHost, SetAccessedBy, true},
      {Advice::ClearAccessedByHost, UnsetAccessedBy, true},
      {Advice::SetNonCoherentMemory, SetCoarseGrain},
      {Advice::ClearNonCoherentMemory, UnsetCoarseGrain},
  });
  for (const auto& [flag, advice, isForHost] : counterparts)
    if (hasAny(flags, flag))
      hip::memAdvise.attempt(start, size, advice, isForHost ? hip::cpuDeviceId : submission.device().ordinal);
}

void addUsmCommands(Calls& calls) {
  addCommand<Command::UsmMemcpy>(
      calls, "urEnqueueUSMMemcpy",
      [](Submission& submission, bool isBlocking, void* target, const void* source, size_t size) {
        copy(submission, target, source, size);
        submission.blockIf(isBlocking);
      });
  addCommand<Command::UsmMemcpy2d>(calls, "urEnqueueUSMMemcpy2D",
                                   [](Submission& submission, bool isBlocking, void* target, size_t targetPitch,
                                      const void* source, size_t sourcePitch, size_t width, size_t rows) {
                                     copyRows(submission, target, targetPitch, source, sourcePitch, width, rows);
                                     submission.blockIf(isBlocking);
                                   });
  addCommand<Command::UsmFill>(calls, "urEnqueueUSMFill",
                               [](Submission& submission, char* start, size_t patternSize, const char& pattern,
                                  size_t size) { fill(submission, start, size, pattern, patternSize); });
  addCommand<Command::UsmFill2d>(
      calls, "urEnqueueUSMFill2D",
      [](Submission& submission, char* start, size_t pitch, size_t patternSize, const char& pattern, size_t width,
         size_t rows) { fillRows(submission, start, pitch, width, rows, pattern, patternSize); });

  addCommand<Command::UsmPrefetch>(
      calls, "urEnqueueUSMPrefetch", [](Submission& submission, const void* start, size_t size, uint32_t /*flags*/) {
        if (takesHints(submission, start, size))
          hip::memPrefetchAsync.attempt(start, size, submission.device().ordinal, submission.stream());
      });
  calls.add("urEnqueueUSMAdvise", [](Queue& queue, const void* start, size_t size, Advice flags, Event** result) {
    Submission submission(queue, Command::UsmAdvise, 0, nullptr, result);
    if (takesHints(submission, start, size))
      advise(submission, start, size, flags);
    submission.finish();
  });
}

void addBufferCommands(Calls& calls) {
  addCommand<Command::MemBufferRead>(
      calls, "urEnqueueMemBufferRead",
      [](Submission& submission, Buffer& buffer, bool isBlocking, size_t offset, size_t size, void* host) {
        copy(submission, host, buffer.at(submission, Access::Read, offset, size), size);
        submission.blockIf(isBlocking);
      });
  addCommand<Command::MemBufferWrite>(
      calls, "urEnqueueMemBufferWrite",
      [](Submission& submission, Buffer& buffer, bool isBlocking, size_t offset, size_t size, const void* host) {
        copy(submission, buffer.at(submission, Access::Write, offset, size), host, size);
        submission.blockIf(isBlocking);
      });
  addCommand<Command::MemBufferCopy>(
      calls, "urEnqueueMemBufferCopy",
      [](Submission& submission, Buffer& source, Buffer& target, size_t from, size_t to, size_t size) {
        copy(submission, target.at(submission, Access::Write, to, size),
             source.at(submission, Access::Read, from, size), size);
      });
  addCommand<Command::MemBufferFill>(
      calls, "urEnqueueMemBufferFill",
      [](Submission& submission, Buffer& buffer, const char& pattern, size_t patternSize, size_t offset, size_t size) {
        fill(submission, buffer.at(submission, Access::Write, offset, size), size, pattern, patternSize);
      });
}

void addBoxCommands(Calls& calls) {
  addCommand<Command::MemBufferReadRect>(
      calls, "urEnqueueMemBufferReadRect",
      [](Submission& submission, Buffer& buffer, bool isBlocking, Extent origin, Extent hostOrigin, Extent shape,
         size_t rowPitch, size_t slicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* host) {
        const Box from(origin, shape, rowPitch, slicePitch), to(hostOrigin, shape, hostRowPitch, hostSlicePitch);
        copyBox(submission, to.in(host), to, from.in(buffer, submission, Access::Read), from);
        submission.blockIf(isBlocking);
      });
  addCommand<Command::MemBufferWriteRect>(
      calls, "urEnqueueMemBufferWriteRect",
      [](Submission& submission, Buffer& buffer, bool isBlocking, Extent origin, Extent hostOrigin, Extent shape,
         size_t rowPitch, size_t slicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* host) {
        const Box to(origin, shape, rowPitch, slicePitch), from(hostOrigin, shape, hostRowPitch, hostSlicePitch);
        copyBox(submission, to.in(buffer, submission, Access::Write), to, from.in(host), from);
        submission.blockIf(isBlocking);
      });
  addCommand<Command::MemBufferCopyRect>(calls, "urEnqueueMemBufferCopyRect",
                                         [](Submission& submission, Buffer& source, Buffer& target, Extent sourceOrigin,
                                            Extent targetOrigin, Extent shape, size_t sourceRowPitch,
                                            size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch) {
                                           const Box from(sourceOrigin, shape, sourceRowPitch, sourceSlicePitch);
                                           const Box to(targetOrigin, shape, targetRowPitch, targetSlicePitch);
                                           copyBox(submission, to.in(target, submission, Access::Write), to,
                                                   from.in(source, submission, Access::Read), from);
                                         });
}

} // namespace

void addTransferCalls(Calls& calls) {
  addUsmCommands(calls);
  addBufferCommands(calls);
  addBoxCommands(calls);
}

} // namespace drywave::sycl
