#include "hip/shared_memory.h"

#include "hip/status.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace drywave::hip {
namespace {

constexpr int readAndWrite = PROT_READ | PROT_WRITE;

Descriptor createFile(uint64_t size) {
  Descriptor file(memfd_create("drywave", MFD_CLOEXEC));
  require(file && ftruncate(file.get(), static_cast<off_t>(size)) == 0, Status::OutOfMemory);
  return file;
}

/// Looks before it opens, since the descriptor may by now be a pipe or a terminal.
Descriptor openFile(FileAddress address) {
  const std::string path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  struct stat status{};
  require(stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == address.inode);
  return Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
}

} // namespace

MemoryFile::MemoryFile(uint64_t size) : MemoryFile(createFile(size)) {}
MemoryFile::MemoryFile(FileAddress address) : MemoryFile(openFile(address)) {}

MemoryFile::MemoryFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  struct stat status{};
  require(fstat(descriptor_.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0);
  size_ = status.st_size;
  inode_ = status.st_ino;
}

FileAddress MemoryFile::address() const { return {getpid(), descriptor_.get(), inode_}; }

int MemoryFile::duplicateDescriptor() const {
  const int copy = dup(descriptor_.get());
  require(copy >= 0, Status::OperatingSystem);
  return copy;
}

void* MemoryFile::map(void* start, uint64_t size) const {
  require(size <= size_);
  void* mapped = mmap(start, size, readAndWrite, MAP_SHARED | (start != nullptr ? MAP_FIXED : 0), descriptor_.get(), 0);
  require(mapped != MAP_FAILED, Status::OutOfMemory);
  return mapped;
}

void replaceWithZeros(void* start, uint64_t size) {
  require(mmap(start, size, readAndWrite, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == start,
          Status::OutOfMemory);
}

SharedProgress::SharedProgress(MemoryFile memory)
    : file(std::move(memory)), counts(*static_cast<Counts*>(file.map(nullptr, sizeof(Counts)))) {}

SharedProgress::~SharedProgress() { munmap(&counts, sizeof(Counts)); }

} // namespace drywave::hip
