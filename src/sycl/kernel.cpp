// HIP has neither local-memory arguments nor global offsets, so DPC++ compiles both away:
//
// - A local accessor becomes a number: where its part of the launch's dynamic shared memory starts.
// - Each kernel that asks for its ids has a twin, NAME_with_offset, which adds one more argument to them.
#include "sycl/buffer.h"
#include "sycl/program.h"

#include <algorithm>
#include <bit>
#include <variant>

namespace drywave::sycl {
namespace {

constexpr size_t maxArgumentBytes = 4096;

struct LocalArgument {
  size_t size;
};
struct BufferArgument {
  const Buffer* buffer; ///< Not retained: SYCL's runtime keeps kernels for good, and sets them anew for each launch.
  Access access;
};
/// A string holds a value's bytes. SYCL leaves some arguments unset, such as the handle of a stream.
using Argument = std::variant<std::monostate, std::string, LocalArgument, BufferArgument>;

struct Code {
  hip::Function plain = nullptr, withOffset = nullptr;

  uint32_t attribute(hip::FunctionAttribute which) const {
    int value = 0;
    hip::funcGetAttribute(&value, which, plain);
    return value;
  }
};

struct Kernel : Handle {
  Kernel(Program& program, const char* name) : program(program), name(name), rules(program.rulesOf(name)) {
    for (const Program::Image& image : program.images()) {
      if (image.module == nullptr)
        continue;
      const hip::CurrentDevice current(image.device->ordinal);
      Code& found = code[image.device];
      require(hip::moduleGetFunction.attempt(&found.plain, image.module, name) == hip::Status::Success,
              Result::InvalidKernelName);
      hip::moduleGetFunction.attempt(&found.withOffset, image.module, (this->name + "_with_offset").c_str());
    }
    require(!code.empty(), Result::InvalidProgramExecutable);
  }

  const Code& codeFor(const Device& device) const {
    require(code.contains(&device), Result::InvalidProgramExecutable);
    return code.at(&device);
  }

  size_t mostItems(const Device& device) const {
    const size_t limit = codeFor(device).attribute(hip::FunctionAttribute::MaxThreadsPerBlock);
    return rules.mostItems != 0 ? std::min(limit, rules.mostItems) : limit;
  }

  void set(uint32_t index, Argument argument) {
    require(index < maxArgumentBytes, Result::InvalidKernelArgumentIndex);
    arguments.resize(std::max<size_t>(arguments.size(), index + 1));
    arguments[index] = std::move(argument);
  }

  const Retained<Program> program;
  const std::string name;
  const GroupRules rules;
  std::map<const Device*, Code> code;
  std::vector<Argument> arguments;
};

/// A kernel's arguments as HIP takes them: a pointer to each one's value.
class PackedArguments {
public:
  PackedArguments(const Kernel& kernel, const Submission& submission) : numbers_(kernel.arguments.size()) {
    static const std::array<char, maxArgumentBytes> zeros{};
    for (const Argument& argument : kernel.arguments) {
      uint64_t& number = numbers_[pointers.size()];
      if (const auto* local = std::get_if<LocalArgument>(&argument))
        number = placeLocal(local->size);
      else if (const auto* use = std::get_if<BufferArgument>(&argument); use != nullptr && use->buffer != nullptr)
        number = reinterpret_cast<uintptr_t>(use->buffer->at(submission, use->access, 0, 0));

      if (const auto* value = std::get_if<std::string>(&argument))
        pointers.push_back(value->data());
      else
        pointers.push_back(argument.index() == 0 ? static_cast<const void*>(&zeros) : &number);
    }
  }

  std::vector<const void*> pointers;
  size_t localBytes = 0;

private:
  /// The type of the elements is not known, but its alignment divides their size.
  size_t placeLocal(size_t size) {
    constexpr size_t longestVector = 128;
    const size_t alignment = size_t{1} << std::countr_zero(size | longestVector);
    const size_t start = (localBytes + alignment - 1) / alignment * alignment;
    localBytes = start + size;
    return start;
  }

  std::vector<uint64_t> numbers_;
};

/// All three dimensions of sizes that may be given for fewer, or not at all.
Sizes padded(const size_t* given, uint32_t dimensions, size_t filler) {
  require(dimensions >= 1 && dimensions <= 3, Result::InvalidWorkDimension);
  Sizes sizes{filler, filler, filler};
  if (given != nullptr)
    std::copy_n(given, dimensions, sizes.begin());
  return sizes;
}

size_t volumeOf(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// The largest that divide the range, with the first dimension served first, as memory is laid out.
Sizes chooseGroup(const Kernel& kernel, const Device& device, const Sizes& range) {
  if (kernel.rules.required[0] != 0)
    return kernel.rules.required;
  constexpr size_t preferredItems = 256;
  size_t room = std::min(preferredItems, kernel.mostItems(device));
  Sizes group{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t largest = kernel.rules.largest[axis];
    group[axis] = std::clamp<size_t>(range[axis], 1, largest != 0 ? std::min(largest, room) : room);
    while (range[axis] % group[axis] != 0)
      --group[axis];
    room /= group[axis];
  }
  return group;
}

void checkGroup(const Kernel& kernel, const Device& device, const Sizes& range, const Sizes& group) {
  const GroupRules& rules = kernel.rules;
  const size_t mostItems = kernel.mostItems(device);
  for (size_t axis = 0; axis < 3; ++axis)
    require(group[axis] != 0 && range[axis] % group[axis] == 0 &&
                group[axis] <= (rules.largest[axis] != 0 ? rules.largest[axis] : mostItems),
            Result::InvalidWorkGroupSize);
  require(volumeOf(group) <= mostItems && (rules.required[0] == 0 || group == rules.required),
          Result::InvalidWorkGroupSize);
}

bool isCooperative(std::span<const LaunchProperty> properties) {
  bool cooperative = false;
  for (const auto& [id, value] : properties) {
    if (id == LaunchPropertyId::Cooperative)
      cooperative = static_cast<int>(value[0]) != 0;
    else if (id != LaunchPropertyId::Ignore && id != LaunchPropertyId::OpportunisticQueueSerialize)
      refuse("clusters and work-group scratch memory");
  }
  return cooperative;
}

void checkLocalMemory(const Kernel& kernel, const Device& device, size_t dynamicBytes) {
  const size_t needed = dynamicBytes + kernel.codeFor(device).attribute(hip::FunctionAttribute::SharedSizeBytes);
  if (const size_t limit = device.attribute(hip::Attribute::MaxSharedMemoryPerBlock); needed > limit)
    throw Failure{Result::AdapterSpecific, kernel.name + " needs " + std::to_string(needed) +
                                               " bytes of local memory, but the device has " + std::to_string(limit)};
}

void launch(const Submission& submission, const Kernel& kernel, const Sizes& offset, const Sizes& range,
            const Sizes& group, bool cooperative) {
  checkGroup(kernel, submission.device(), range, group);
  for (size_t axis = 0; axis < 3; ++axis)
    if (range[axis] > UINT32_MAX || offset[axis] > UINT32_MAX)
      throw Failure{Result::AdapterSpecific, "a range or an offset does not fit in the 32 bits that AMD's GPUs have"};
  PackedArguments arguments(kernel, submission);
  checkLocalMemory(kernel, submission.device(), arguments.localBytes);

  const Code& code = kernel.codeFor(submission.device());
  const bool isOffset = offset != Sizes{} && code.withOffset != nullptr;
  const std::array firstIds{static_cast<uint32_t>(offset[0]), static_cast<uint32_t>(offset[1]),
                            static_cast<uint32_t>(offset[2])};
  arguments.pointers.push_back(isOffset ? &firstIds : nullptr);
  const auto start = [&](const auto& call, auto... more) {
    call(isOffset ? code.withOffset : code.plain, range[0] / group[0], range[1] / group[1], range[2] / group[2],
         group[0], group[1], group[2], arguments.localBytes, submission.stream(), arguments.pointers.data(), more...);
  };
  if (cooperative)
    start(hip::moduleLaunchCooperativeKernel);
  else
    start(hip::moduleLaunchKernel, nullptr);
}

void addLaunchCalls(Calls& calls) {
  addCommand<Command::KernelLaunch>(
      calls, "urEnqueueKernelLaunch",
      [](Submission& submission, Kernel& kernel, uint32_t dimensions, const size_t* offset, const size_t& sizes,
         const size_t* group, uint32_t propertyCount, const LaunchProperty* properties) {
        require(kernel.program->context.get() == submission.queue().context.get(), Result::InvalidContext);
        const Sizes range = padded(&sizes, dimensions, 1);
        const bool cooperative = isCooperative({properties, propertyCount});
        if (std::ranges::count(range, 0) == 0)
          launch(submission, kernel, padded(offset, dimensions, 0), range,
                 group != nullptr ? padded(group, dimensions, 1) : chooseGroup(kernel, submission.device(), range),
                 cooperative);
      });
  calls.add("urKernelGetSuggestedLocalWorkSize", [](Kernel& kernel, Queue& queue, uint32_t dimensions,
                                                    const size_t* /*offset*/, const size_t& range, size_t& group) {
    std::copy_n(chooseGroup(kernel, queue.device, padded(&range, dimensions, 1)).begin(), dimensions, &group);
  });
  calls.add("urKernelSuggestMaxCooperativeGroupCount", [](Kernel& kernel, Device& device, uint32_t dimensions,
                                                          const size_t& group, size_t localBytes, uint32_t& count) {
    const hip::CurrentDevice current(device.ordinal);
    int perUnit = 0;
    hip::residentBlocks(&perUnit, kernel.codeFor(device).plain, volumeOf(padded(&group, dimensions, 1)), localBytes);
    count = perUnit * device.attribute(hip::Attribute::MultiprocessorCount);
  });
}

void addArgumentCalls(Calls& calls) {
  calls.add("urKernelSetArgValue", [](Kernel& kernel, uint32_t index, size_t size, const void*, const char& value) {
    require(size != 0 && size <= maxArgumentBytes, Result::InvalidKernelArgumentSize);
    kernel.set(index, std::string(&value, size));
  });
  calls.add("urKernelSetArgPointer", [](Kernel& kernel, uint32_t index, const void*, uintptr_t address) {
    kernel.set(index, std::string(reinterpret_cast<const char*>(&address), sizeof address));
  });
  calls.add("urKernelSetArgLocal", [](Kernel& kernel, uint32_t index, size_t size, const void*) {
    require(size <= UINT32_MAX, Result::InvalidKernelArgumentSize);
    kernel.set(index, LocalArgument{size});
  });
  calls.add("urKernelSetArgMemObj",
            [](Kernel& kernel, uint32_t index, const BufferArgumentProperties* properties, const Buffer* buffer) {
              const bool onlyReads = properties != nullptr && properties->access == MemoryFlag::ReadOnly;
              kernel.set(index, BufferArgument{buffer, onlyReads ? Access::Read : Access::Write});
            });
  // A kernel reaches all USM without being told, and AMD's caches cannot be configured.
  calls.add("urKernelSetExecInfo", [](Kernel&, uint32_t, size_t, const void*, const void*) {});
}

Answer describe(const Kernel& kernel, KernelInfo what) {
  switch (what) {
  case KernelInfo::FunctionName:
    return kernel.name;
  case KernelInfo::NumArgs: // As far as they have been set: HIP does not tell.
    return static_cast<uint32_t>(kernel.arguments.size());
  case KernelInfo::ReferenceCount:
    return kernel.references.load();
  case KernelInfo::Context:
    return kernel.program->context.get();
  case KernelInfo::Program:
    return kernel.program.get();
  case KernelInfo::Attributes:
    return "";
  case KernelInfo::NumRegs:
    return kernel.code.begin()->second.attribute(hip::FunctionAttribute::NumRegs);
  }
  unknownQuery();
}

Answer describe(const Kernel& kernel, const Device& device, KernelGroupInfo what) {
  switch (what) {
  case KernelGroupInfo::WorkGroupSize:
    return kernel.mostItems(device);
  case KernelGroupInfo::CompileWorkGroupSize:
    return kernel.rules.required;
  case KernelGroupInfo::CompileMaxWorkGroupSize:
    return kernel.rules.largest;
  case KernelGroupInfo::CompileMaxLinearWorkGroupSize:
    return kernel.rules.mostItems;
  case KernelGroupInfo::PreferredWorkGroupSizeMultiple:
    return size_t{device.attribute(hip::Attribute::WarpSize)};
  case KernelGroupInfo::LocalMemSize:
    return size_t{kernel.codeFor(device).attribute(hip::FunctionAttribute::SharedSizeBytes)};
  case KernelGroupInfo::PrivateMemSize:
    return size_t{kernel.codeFor(device).attribute(hip::FunctionAttribute::LocalSizeBytes)};
  }
  unknownQuery();
}

Answer describe(const Kernel& kernel, const Device& device, SubGroupInfo what) {
  const uint32_t waveSize = device.attribute(hip::Attribute::WarpSize);
  switch (what) {
  case SubGroupInfo::MaxSubGroupSize:
    return waveSize;
  case SubGroupInfo::MaxNumSubGroups:
    return static_cast<uint32_t>((kernel.mostItems(device) + waveSize - 1) / waveSize);
  case SubGroupInfo::CompileNumSubGroups:
    return uint32_t{0};
  case SubGroupInfo::SubGroupSizeIntel:
    return kernel.rules.subGroupSize;
  }
  unknownQuery();
}

} // namespace

void addKernelCalls(Calls& calls) {
  addArgumentCalls(calls);
  addLaunchCalls(calls);
  calls.add("urKernelCreate",
            [](Program& program, const char& name, Kernel*& kernel) { kernel = new Kernel(program, &name); });
  calls.addCounting<Kernel>("urKernel");
  calls.add("urKernelGetNativeHandle",
            [](Kernel& kernel, hip::Function& native) { native = kernel.code.begin()->second.plain; });
  calls.addQuery("urKernelGetInfo", [](Kernel& kernel, KernelInfo what) { return describe(kernel, what); });
  calls.addQuery("urKernelGetGroupInfo",
                 [](Kernel& kernel, Device& device, KernelGroupInfo what) { return describe(kernel, device, what); });
  calls.addQuery("urKernelGetSubGroupInfo",
                 [](Kernel& kernel, Device& device, SubGroupInfo what) { return describe(kernel, device, what); });
}

} // namespace drywave::sycl
