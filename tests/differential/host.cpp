// Each thread of a block is a coroutine that runs to its next barrier, and then lets the next one run.
#include "host.h"

#include "support/error.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <functional>
#include <memory>

namespace drywave::differential {
namespace {

/// As in prelude.h.
struct HostThread {
  uint32_t localId, threadX, blockX, blockY, blockZ;
  void (*barrier)();
};

struct Coroutine {
  static constexpr size_t stackBytes = 128 * 1024;

  ucontext_t context{};
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stackBytes);
  bool hasEnded = false;
};

// A context's entry takes no pointer, so what it needs is here.
ucontext_t scheduler;
Coroutine* current = nullptr;
std::function<void()> threadBody;

void enter() {
  threadBody();
  current->hasEnded = true;
}

void yield() { swapcontext(&current->context, &scheduler); }

void runBlock(const Program& program, Dim3 position, HostThread& identity) {
  std::vector<Coroutine> threads(program.block.volume());
  for (Coroutine& thread : threads) {
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = thread.stack.get(), .ss_size = Coroutine::stackBytes};
    thread.context.uc_link = &scheduler;
    makecontext(&thread.context, enter, 0);
  }
  while (!threads.front().hasEnded) {
    for (uint32_t i = 0; i < threads.size(); ++i) {
      identity = {i, i % program.block.x, position.x, position.y, position.z, yield};
      current = &threads[i];
      swapcontext(&scheduler, &current->context);
      if (current->hasEnded != threads.front().hasEnded)
        throw invalidInput("the threads of {} do not meet at the same barriers", program.kernel);
    }
  }
}

} // namespace

Bytes runOnHost(const std::string& library, const Program& program, ByteView input) {
  const std::unique_ptr<void, int (*)(void*)> handle(dlopen(library.c_str(), RTLD_NOW), dlclose);
  void* symbol = handle ? dlsym(handle.get(), program.kernel.c_str()) : nullptr;
  if (symbol == nullptr)
    throw invalidInput("{}", dlerror());
  const auto kernel = reinterpret_cast<void (*)(const void*, void*, void*, void*, uint64_t, uint32_t, float)>(symbol);
  auto& identity = *static_cast<HostThread*>(dlsym(handle.get(), "hostThread"));

  Bytes output(program.outputBytes());
  const KernelArguments with = program.argumentsFor(input.data(), output.data());
  threadBody = [=] { kernel(with.input, with.results, with.cells, with.totals, with.wide, with.narrow, with.real); };
  for (uint32_t z = 0; z < program.grid.z; ++z)
    for (uint32_t y = 0; y < program.grid.y; ++y)
      for (uint32_t x = 0; x < program.grid.x; ++x)
        runBlock(program, {x, y, z}, identity);
  return output;
}

} // namespace drywave::differential
