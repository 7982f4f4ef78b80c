// A code object does not say where the pointers are in a struct that is passed by value, let alone in memory. So they
// are found as a conservative garbage collector finds them: any eight bytes that hold an address in a live allocation
// are taken for one. Allocations are few and lie far up in a 47-bit space, where data hardly ever points by chance.
//
// The roots are the arguments and the variables that the program has changed. Variables that still have their first
// value stay out, so that a replay on other code uses that code's own tables and function addresses.
#include "capture/snapshot.h"

namespace drywave::capture {

Snapshot::Snapshot(device::Device& device, const device::Launch& launch)
    : imageAddress_(launch.module->imageAddress()), initialImage_(launch.module->code().imageSize()),
      capture_{.kernel = launch.kernel->name,
               .grid = launch.workgroups(),
               .block = launch.block,
               .sharedBytes = launch.dynamicLdsBytes,
               .arguments = launch.arguments,
               .target = device.target().str(),
               .cooperative = launch.cooperative} {
  const Dim3 grid = capture_.grid, block = capture_.block;
  if (launch.workItems() != Dim3{grid.x * block.x, grid.y * block.y, grid.z * block.z})
    capture_.workItems = launch.workItems();
  if (launch.kernel->descriptor.dynamicStack)
    capture_.stackBytes = launch.stackBytes;

  launch.module->code().load(initialImage_, imageAddress_);
  findPlaces(device, launch.module->code());
  followArguments();
  for (Place& place : places_)
    if (!place.variable.empty() && !std::ranges::equal(place.contents(), initialValue(place)))
      include(place, place.contents());

  // Both lists grow while they are walked.
  for (size_t allocation = 0, pointer = 0; allocation < capture_.allocations.size();) {
    followContents(allocation++);
    for (; pointer < capture_.pointers.size(); ++pointer)
      if (const Pointer& handle = capture_.pointers[pointer]; handle.form == Pointer::Form::Plain)
        followDescriptor(handle.target, handle.delta);
  }
}

void Snapshot::findPlaces(device::Device& device, const object::CodeObject& code) {
  for (const device::Allocation& allocation : device.memory().allocations())
    if (allocation.kind == device::MemoryKind::Image)
      codeIndex_.add(allocation.address, allocation.size, 0);
    else
      places_.push_back({allocation.address, allocation.size});
  for (const object::Symbol& symbol : code.symbols())
    if (!symbol.function && symbol.size != 0 && symbol.address <= code.imageSize() &&
        symbol.size <= code.imageSize() - symbol.address)
      places_.push_back({imageAddress_ + symbol.address, symbol.size, std::string(symbol.name)});
  for (size_t i = 0; i < places_.size(); ++i)
    placeIndex_.add(places_[i].address, places_[i].size, i);
}

ByteView Snapshot::initialValue(const Place& variable) const {
  return ByteView(initialImage_).subspan(variable.address - imageAddress_, variable.size);
}

unsigned Snapshot::include(Place& place, ByteView contents) {
  if (!place.number) {
    place.number = capture_.allocations.size();
    capture_.allocations.push_back(
        {*place.number, place.address, {contents.begin(), contents.end()}, {}, place.variable});
  }
  return *place.number;
}

bool Snapshot::follow(Pointer pointer, uint64_t word) {
  const uint64_t address = pointer.addressIn(word);
  const std::optional<size_t> found = placeIndex_.find(address);
  if (!found) {
    pointsIntoCode_ |= pointer.form == Pointer::Form::Plain && codeIndex_.find(address);
    return false;
  }
  Place& place = places_[*found];
  pointer.target = include(place, place.contents());
  pointer.delta = address - place.address;
  capture_.pointers.push_back(pointer);
  return true;
}

/// At every offset, since a struct may be packed.
void Snapshot::followArguments() {
  for (uint64_t offset = 0; offset + wordBytes <= capture_.arguments.size();)
    offset += follow({.offset = offset}, wordAt(capture_.arguments, offset)) ? wordBytes : 1;
}

void Snapshot::followContents(unsigned number) {
  const ByteView contents = capture_.allocations[number].before; // Its storage stays when the list grows.
  for (uint64_t offset = 0; offset + wordBytes <= contents.size(); offset += wordBytes)
    if (const uint64_t word = wordAt(contents, offset); placeIndex_.find(word) || codeIndex_.find(word))
      follow({number, offset}, word);
}

/// A texture's handle points at a descriptor, which holds the address of the texels in a form of its own.
void Snapshot::followDescriptor(unsigned number, uint64_t offset) {
  constexpr uint64_t descriptorBytes = 32;
  const ByteView contents = capture_.allocations[number].before;
  if (offset % descriptorBytes != 0 || offset + descriptorBytes > contents.size())
    return;
  const uint64_t word = wordAt(contents, offset);
  const bool isImage = wordAt(contents, offset + wordBytes) >> 63 != 0; // The types of image are 8 to 15.
  const auto isKnown = [&](const Pointer& pointer) { return pointer.holder == number && pointer.offset == offset; };
  const Pointer pointer{
      .holder = number, .offset = offset, .form = isImage ? Pointer::Form::Image : Pointer::Form::Buffer};
  const uint64_t address = pointer.addressIn(word);
  if (address != word && placeIndex_.find(address) && std::ranges::none_of(capture_.pointers, isKnown))
    follow(pointer, word);
}

void Snapshot::addResults() {
  for (Place& place : places_) {
    if (!place.variable.empty() && !std::ranges::equal(place.contents(), initialValue(place)))
      include(place, initialValue(place));
    if (!place.number)
      continue;
    Allocation& allocation = capture_.allocations[*place.number];
    if (const ByteView now = place.contents(); !std::ranges::equal(now, allocation.before))
      allocation.after.emplace(now.begin(), now.end());
  }
  capture_.hasResults = true;
}

} // namespace drywave::capture
