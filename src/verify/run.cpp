#include "verify/run.h"

#include "verify/marks.h"
#include "verify/results.h"
#include "verify/session.h"

#include <algorithm>

namespace drywave::verify {
namespace {

using Role = Buffer::Role;

/// Repeated, it is a small negative number of each float type, and so harms no kernel that computes with it.
constexpr uint8_t poison = 0xa5;

class Runner {
public:
  Runner(const Case& testCase, const Binding& binding, const GpuMaker& makeGpu, const Results& results)
      : case_(testCase), binding_(binding), makeGpu_(makeGpu), results_(results) {
    for (size_t index = 0; index < case_.buffers.size(); ++index)
      if (case_.buffers[index].isOutput())
        outputs_.push_back(index);
  }

  Run run(unsigned timings) && {
    observe();
    if (std::ranges::any_of(outputs_, [&](size_t index) { return needsPoison(case_.buffers[index]); }))
      traceWrites();
    for (unsigned pass = 1; pass < timings; ++pass)
      run_.seconds = std::min(run_.seconds, time());
    return std::move(run_);
  }

private:
  static bool needsPoison(const Buffer& buffer) { return buffer.isTraced && buffer.role == Role::Out; }

  /// Takes a new GPU through all frames. `runFrame` finds each one prepared.
  void pass(uint8_t filler, const std::function<void(Session&, unsigned)>& runFrame) const {
    Session session(case_, binding_, makeGpu_());
    for (unsigned frame = 0; frame < case_.frames; ++frame) {
      try {
        session.prepare(frame, filler);
        runFrame(session, frame);
        session.feedBack();
      } catch (const Error& error) {
        throw case_.frames > 1 ? error.within(fmt::format("frame {}", frame)) : error;
      }
    }
  }

  void observe() {
    pass(0, [&](Session& session, unsigned frame) {
      std::map<size_t, Bytes> before;
      for (const size_t index : outputs_)
        if (case_.buffers[index].role == Role::InOut)
          before[index] = session.read(index);
      run_.isSampled = session.isSampled();
      run_.seconds += session.launch(frame);
      session.checkInputs();
      for (const size_t index : outputs_)
        keep(case_.buffers[index], before[index], session.read(index));
    });
  }

  void keep(const Buffer& buffer, const Bytes& before, const Bytes& after) {
    Run::Output& output = run_.outputs[buffer.name];
    output.frames.push_back(results_.put(after));
    output.isTouched |= buffer.role == Role::Out ? !isAllZero(after) : asText(before) != asText(after);
    if (buffer.isTraced && buffer.role == Role::InOut)
      output.marks.push_back(results_.put(markChanged(before, after)));
  }

  /// A zero in an output may have been written or not. A second pass, which starts from other bytes, tells.
  void traceWrites() try {
    pass(poison, [&](Session& session, unsigned frame) {
      session.launch(frame);
      for (const size_t index : outputs_) {
        const Buffer& buffer = case_.buffers[index];
        Run::Output& output = run_.outputs[buffer.name];
        Bytes real = results_.get(output.frames[frame], buffer.layout.bytes);
        if (needsPoison(buffer)) {
          const Bytes marks = markWritten(real, session.read(index), poison);
          output.marks.push_back(results_.put(marks));
          output.isTouched |= !isAllZero(marks);
        }
        session.write(index, Blob::holding(std::move(real))); // No poison may reach the next frame.
      }
    });
  } catch (const Error& error) {
    throw error.within(fmt::format("with the outputs filled with {:#x}, to see what is written", poison));
  }

  double time() const {
    double seconds = 0;
    pass(0, [&](Session& session, unsigned frame) { seconds += session.launch(frame); });
    return seconds;
  }

  const Case& case_;
  const Binding& binding_;
  const GpuMaker& makeGpu_;
  const Results& results_;
  std::vector<size_t> outputs_;
  Run run_;
};

} // namespace

Run Run::endedBy(const Error& error) {
  const End end = error.kind() == ErrorKind::KernelFault   ? End::Faulted
                  : error.kind() == ErrorKind::Unsupported ? End::Unsupported
                                                           : End::Refused;
  return {end, error.what()};
}

Run runCase(const Case& testCase, const Binding& binding, const GpuMaker& makeGpu, const Results& results,
            unsigned timings) try {
  return Runner(testCase, binding, makeGpu, results).run(timings);
} catch (const Error& error) {
  return Run::endedBy(error);
}

} // namespace drywave::verify
