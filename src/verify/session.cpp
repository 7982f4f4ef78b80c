// Every buffer is plain memory. A texture or surface is a copy, made before each launch that has it, and a surface is
// copied back afterwards. So one step can write through a pointer what the next one samples, on any GPU.
#include "verify/session.h"

#include "verify/marks.h"

#include <algorithm>
#include <cstring>

namespace drywave::verify {

using Gap = Value::Gap;
using Role = Buffer::Role;

Session::Session(const Case& testCase, const Binding& binding, std::unique_ptr<Gpu> gpu)
    : case_(testCase), binding_(binding), gpu_(std::move(gpu)) {
  for (size_t index = 0; index < case_.buffers.size(); ++index) {
    const Buffer& buffer = case_.buffers[index];
    const auto home = binding.homes.find(index);
    addresses_.push_back(home != binding.homes.end() ? gpu_->addressOf(*home->second.module, home->second.symbol)
                                                     : gpu_->allocate(buffer.layout.bytes, buffer.label()));
  }
  if (case_.capture)
    relocation_.emplace(*case_.capture, addresses_);
  for (size_t index = 0; index < case_.buffers.size(); ++index)
    if (const Buffer& buffer = case_.buffers[index]; buffer.role != Role::Out && !buffer.contents.changesEachFrame())
      write(index, relocation_ ? Blob::holding(relocation_->contents(index)) : buffer.contents.at(0, buffer.layout));
  for (const View& view : case_.views)
    images_.push_back(gpu_->createImage(view, case_.buffers[view.buffer].label()));
}

void Session::write(size_t buffer, Blob contents) {
  gpu_->write(addresses_[buffer], contents.bytes);
  if (case_.buffers[buffer].role == Role::In)
    inputs_[buffer] = std::move(contents);
}

Bytes Session::read(size_t buffer) {
  Bytes contents = gpu_->read(addresses_[buffer], case_.buffers[buffer].layout.bytes);
  if (relocation_)
    relocation_->restore(buffer, contents);
  return contents;
}

void Session::prepare(unsigned frame, uint8_t filler) {
  for (size_t index = 0; index < case_.buffers.size(); ++index) {
    const Buffer& buffer = case_.buffers[index];
    if (buffer.role == Role::Out)
      gpu_->write(addresses_[index], Bytes(buffer.layout.bytes, filler));
    else if (buffer.contents.changesEachFrame())
      write(index, buffer.contents.at(frame, buffer.layout));
  }
  for (size_t index = 0; index < case_.globals.size(); ++index) {
    const Binding::Variable& variable = binding_.globals[index];
    gpu_->write(gpu_->addressOf(*variable.module, variable.symbol), filledIn(case_.globals[index].second, frame));
  }
}

Bytes Session::filledIn(const Value& value, unsigned frame) const {
  Bytes bytes = value.value;
  for (const Gap& gap : value.gaps) {
    const uint64_t bits = gap.kind == Gap::Kind::Pointer  ? addresses_[gap.index] + gap.delta
                          : gap.kind == Gap::Kind::Handle ? images_[gap.index]->handle()
                                                          : gap.type->bitsOf(frame);
    std::memcpy(&bytes[gap.offset], &bits, gap.type != nullptr ? gap.type->bytes : sizeof bits);
  }
  return bytes;
}

device::Launch Session::launchOf(size_t step, unsigned frame) const {
  const Binding::Call& call = binding_.calls[step];
  device::Launch launch = case_.steps[step].launch;
  launch.kernel = call.kernel;
  if (relocation_)
    launch.arguments = relocation_->arguments();
  for (size_t index = 0; index < call.parameters.size(); ++index) {
    const object::KernelArgument& parameter = call.parameters[index];
    const Value& value = case_.steps[step].arguments[index];
    Bytes bytes = filledIn(value, frame);
    bytes.resize(parameter.size);
    if (value.kind == Value::Kind::Local) {
      const uint32_t address = device::placeLocal(launch, parameter, value.bytes);
      std::memcpy(bytes.data(), &address, std::min(bytes.size(), sizeof address));
    }
    launch.setArgument(parameter.offset, bytes);
  }
  return launch;
}

double Session::launch(unsigned frame) {
  double seconds = 0;
  for (size_t step = 0; step < case_.steps.size(); ++step) {
    const std::vector<size_t>& views = case_.steps[step].views;
    for (const size_t view : views)
      images_[view]->write(read(case_.views[view].buffer));
    seconds += gpu_->launch(*binding_.calls[step].module, launchOf(step, frame));
    for (const size_t view : views)
      if (case_.views[view].isSurface)
        gpu_->write(addresses_[case_.views[view].buffer], images_[view]->read());
  }
  return seconds;
}

void Session::checkInputs() {
  for (const auto& [index, contents] : inputs_) {
    const Bytes now = read(index);
    if (asText(now) == asText(contents.bytes))
      continue;
    const Buffer& buffer = case_.buffers[index];
    const Tally changed = findMarked(buffer.layout, markChanged(contents.bytes, now));
    throw invalidInput("a kernel changed {} of the {} elements of {}, from element {} on; if it may, make that buffer "
                       "'inout' or 'scratch'",
                       changed.count, buffer.layout.count(), buffer.label(), changed.first);
  }
}

void Session::feedBack() {
  std::vector<Blob> outputs; // All are read before any is written, so that two buffers can trade places.
  outputs.reserve(case_.feedback.size());
  for (const Case::Feedback& feedback : case_.feedback)
    outputs.push_back(Blob::holding(gpu_->read(addresses_[feedback.from], case_.buffers[feedback.from].layout.bytes)));
  for (size_t index = 0; index < outputs.size(); ++index)
    write(case_.feedback[index].to, outputs[index]);
}

} // namespace drywave::verify
