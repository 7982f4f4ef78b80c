#include "sycl/program.h"

#include "sycl/queue.h"

#include <algorithm>

namespace drywave::sycl {
namespace {

/// An array begins with its own length, in eight bytes.
std::string_view bytesOf(const Metadata& entry) {
  require(entry.type == MetadataType::ByteArray && entry.size >= sizeof(uint64_t), Result::InvalidValue);
  return std::string_view(reinterpret_cast<const char*>(entry.value), entry.size).substr(sizeof(uint64_t));
}

uint64_t numberOf(const Metadata& entry) {
  if (entry.type != MetadataType::ByteArray)
    return entry.type == MetadataType::Uint32 ? static_cast<uint32_t>(entry.value) : entry.value;
  uint64_t number = 0;
  bytesOf(entry).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

Sizes sizesOf(const Metadata& entry) {
  std::array<uint32_t, 3> sizes{1, 1, 1};
  bytesOf(entry).copy(reinterpret_cast<char*>(sizes.data()), sizeof sizes);
  return {sizes[0], sizes[1], sizes[2]};
}

template <typename Part>
auto ofEachImage(const Program& program, Part part) {
  std::vector<decltype(part(program.images().front()))> parts(program.images().size());
  std::ranges::transform(program.images(), parts.begin(), part);
  return parts;
}

Answer describe(const Program& program, ProgramInfo what) {
  switch (what) {
  case ProgramInfo::ReferenceCount:
    return program.references.load();
  case ProgramInfo::Context:
    return program.context.get();
  case ProgramInfo::NumDevices:
    return static_cast<uint32_t>(program.images().size());
  case ProgramInfo::Devices:
    return ofEachImage(program, [](const Program::Image& image) { return image.device; });
  case ProgramInfo::BinarySizes:
    return ofEachImage(program, [](const Program::Image& image) { return image.bytes.size(); });
  default:
    unknownQuery();
  }
}

/// Unlike any other query, this one is given pointers, and fills what they point to.
void tellBinaries(const Program& program, size_t room, char* const* places, size_t* size) {
  const size_t needed = program.images().size() * sizeof(char*);
  require(places == nullptr || room >= needed, Result::InvalidSize);
  for (size_t i = 0; places != nullptr && i < program.images().size(); ++i)
    if (places[i] != nullptr)
      std::ranges::copy(program.images()[i].bytes, places[i]);
  if (size != nullptr)
    *size = needed;
}

Program* link(std::span<Device* const> devices, std::span<Program* const> parts, const char* options) {
  if (parts.size() != 1)
    refuse("urProgramLink of several programs");
  Program* program = parts.front();
  program->build(devices, options);
  ++program->references;
  return program;
}

void addBuildCalls(Calls& calls) {
  for (const char* name : {"urProgramBuild", "urProgramCompile"})
    calls.add(name, [](Context&, Program& program, const char* options) { program.build({}, options); });
  for (const char* name : {"urProgramBuildExp", "urProgramCompileExp"})
    calls.add(name, [](Program& program, uint32_t count, Device* const& devices, const char* options) {
      program.build({&devices, count}, options);
    });
  calls.add("urProgramLink",
            [](Context&, uint32_t count, Program* const& parts, const char* options, Program*& linked) {
              linked = nullptr;
              linked = link({}, {&parts, count}, options);
            });
  calls.add("urProgramLinkExp", [](Context&, uint32_t deviceCount, Device* const& devices, uint32_t count,
                                   Program* const& parts, const char* options, Program*& linked) {
    linked = nullptr;
    linked = link({&devices, deviceCount}, {&parts, count}, options);
  });
  calls.addQuery("urProgramGetBuildInfo", [](Program& program, Device& device, BuildInfo what) -> Answer {
    const Program::Image& image = program.imageFor(device);
    switch (what) {
    case BuildInfo::Status:
      return image.module != nullptr ? BuildStatus::Success
             : image.log.empty()     ? BuildStatus::None
                                     : BuildStatus::Error;
    case BuildInfo::Options:
      return program.options();
    case BuildInfo::Log:
      return image.log;
    case BuildInfo::BinaryType:
      return image.module != nullptr ? BinaryType::Executable : BinaryType::None;
    }
    unknownQuery();
  });
}

char* partOfVariable(const Submission& submission, const Program& program, const char& name, size_t offset,
                     size_t size) {
  const std::span variable = program.variable(submission.device(), &name);
  require(size <= variable.size() && offset <= variable.size() - size, Result::InvalidValue);
  return variable.data() + offset;
}

void addVariableCalls(Calls& calls) {
  calls.add("urProgramGetGlobalVariablePointer",
            [](Device& device, Program& program, const char& name, size_t* size, void*& start) {
              const std::span variable = program.variable(device, &name);
              start = variable.data();
              if (size != nullptr)
                *size = variable.size();
            });
  // This always waits. DPC++ lists the events that set up its variables, and when it drops the complete ones from
  // before an incomplete one, it releases the wrong event.
  addCommand<Command::DeviceGlobalVariableWrite>(
      calls, "urEnqueueDeviceGlobalVariableWrite",
      [](Submission& submission, Program& program, const char& name, bool /*isBlocking*/, size_t size, size_t offset,
         const void* source) {
        hip::memcpyAsync(partOfVariable(submission, program, name, offset, size), source, size, hip::memcpyDefault,
                         submission.stream());
        submission.queue().finish();
        submission.blockIf(true);
      });
  addCommand<Command::DeviceGlobalVariableRead>(calls, "urEnqueueDeviceGlobalVariableRead",
                                                [](Submission& submission, Program& program, const char& name,
                                                   bool isBlocking, size_t size, size_t offset, void* target) {
                                                  hip::memcpyAsync(
                                                      target, partOfVariable(submission, program, name, offset, size),
                                                      size, hip::memcpyDefault, submission.stream());
                                                  submission.blockIf(isBlocking);
                                                });
}

} // namespace

Program::Program(Context& context, std::vector<Image> images, std::span<const Metadata> metadata)
    : context(context), images_(std::move(images)) {
  for (const Metadata& entry : metadata)
    note(entry);
}

Program::~Program() {
  for (const Image& image : images_)
    if (image.module != nullptr)
      hip::moduleUnload.attempt(image.module);
}

/// Its name is that of a kernel or a variable, "@", and what is said about it.
void Program::note(const Metadata& entry) {
  const std::string name = entry.name, subject = name.substr(0, name.rfind('@'));
  if (name.ends_with("@reqd_work_group_size"))
    rules_[subject].required = sizesOf(entry);
  else if (name.ends_with("@max_work_group_size"))
    rules_[subject].largest = sizesOf(entry);
  else if (name.ends_with("@max_linear_work_group_size"))
    rules_[subject].mostItems = numberOf(entry);
  else if (name.ends_with("@reqd_sub_group_size"))
    rules_[subject].subGroupSize = numberOf(entry);
  else if (name.ends_with("@global_id_mapping"))
    symbols_[subject] = bytesOf(entry);
  else if (name == "Requires finalization" && numberOf(entry) != 0)
    refuse("kernels that are compiled while the program runs");
}

void Program::build(std::span<Device* const> devices, const char* options) {
  options_ = options != nullptr ? options : "";
  for (const Device* device : devices)
    imageFor(*device);
  for (Image& image : images_) {
    if (image.module != nullptr || (!devices.empty() && std::ranges::count(devices, image.device) == 0))
      continue;
    try {
      const hip::CurrentDevice current(image.device->ordinal);
      hip::moduleLoadData(&image.module, image.bytes.data());
    } catch (const Failure& failure) {
      image.module = nullptr;
      image.log = "its code does not load on " + image.device->target + ": " + failure.message;
      throw Failure{Result::ProgramBuildFailure, image.log, failure.hipStatus};
    }
  }
}

const Program::Image& Program::imageFor(const Device& device) const {
  const auto image = std::ranges::find(images_, &device, &Image::device);
  require(image != images_.end(), Result::InvalidDevice);
  return *image;
}

hip::Module Program::moduleFor(const Device& device) const {
  hip::Module module = imageFor(device).module;
  require(module != nullptr, Result::InvalidProgramExecutable);
  return module;
}

std::span<char> Program::variable(const Device& device, const std::string& name) const {
  const hip::CurrentDevice current(device.ordinal);
  const std::string& symbol = symbols_.contains(name) ? symbols_.at(name) : name;
  void* start = nullptr;
  size_t size = 0;
  require(hip::moduleGetGlobal.attempt(&start, &size, moduleFor(device), symbol.c_str()) == hip::Status::Success,
          Result::InvalidValue);
  return {static_cast<char*>(start), size};
}

GroupRules Program::rulesOf(const std::string& kernel) const {
  return rules_.contains(kernel) ? rules_.at(kernel) : GroupRules{};
}

void addProgramCalls(Calls& calls) {
  addBuildCalls(calls);
  addVariableCalls(calls);
  calls.add("urProgramCreateWithBinary",
            [](Context& context, uint32_t count, Device* const* devices, const size_t* sizes,
               const char* const* binaries, const ProgramProperties* properties, Program*& program) {
              require(devices != nullptr && sizes != nullptr && binaries != nullptr, Result::InvalidNullPointer);
              require(count != 0, Result::InvalidSize);
              std::vector<Program::Image> images;
              for (size_t i = 0; i < count; ++i) {
                context.requireMember(*devices[i]);
                require(binaries[i] != nullptr && sizes[i] != 0, Result::InvalidBinary);
                images.push_back({devices[i], std::string(binaries[i], sizes[i])});
              }
              const ProgramProperties given = properties != nullptr ? *properties : ProgramProperties{};
              program = new Program(context, std::move(images), {given.metadata, given.count});
            });
  calls.addCounting<Program>("urProgram");
  calls.add("urProgramGetNativeHandle", [](Program& program, hip::Module& native) {
    native = program.moduleFor(*program.images().front().device);
  });
  calls.add("urProgramGetInfo", [](Program& program, ProgramInfo what, size_t room, void* value, size_t* size) {
    if (what == ProgramInfo::Binaries)
      tellBinaries(program, room, static_cast<char* const*>(value), size);
    else
      describe(program, what).tell(room, value, size);
  });
}

} // namespace drywave::sycl
