// A code object, linked or not: its tables, metadata, descriptors and lines, and loading it.
#include "fuzz.h"
#include "object/functions.h"
#include "object/inventory.h"
#include "object/kernel_names.h"
#include "object/occupancy.h"
#include "object/relocatable.h"

namespace drywave {

void fuzz::parse(ByteView input) {
  constexpr uint64_t largestImage = 1 << 20;
  const object::CodeObject code = object::formOf(input) == object::Form::Relocatable
                                      ? object::openRelocatable(input)
                                      : object::CodeObject(input, nullptr);
  for (const object::Kernel& kernel : code.kernels()) {
    require(!code.codeAt(kernel.descriptor.entry).empty(), "a kernel starts in code");
    for (const object::KernelArgument& argument : kernel.arguments)
      require(uint64_t{argument.offset} + argument.size <= kernel.kernargBytes, "an argument lies in its segment");
    object::occupancyOf(code, kernel);
  }
  for (const object::Function& function : object::functionsOf(code)) {
    touch(function.code);
    object::isNamed(function.name, "scale");
    code.sourceLines(function.address + function.usedBytes() / 2);
  }
  if (code.imageSize() <= largestImage) {
    Bytes image(code.imageSize());
    code.load(image);
  }
}

} // namespace drywave
