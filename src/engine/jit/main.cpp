// drywave-jit PARENT: generates code for the regions that arrive on standard input, which is a socket.
#include "engine/codegen/codegen.h"
#include "engine/cuda/kernel.h"
#include "engine/jit/cache.h"
#include "engine/jit/channel.h"
#include "ir/serialise.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

using namespace drywave;
using namespace drywave::engine;

namespace {

/// Ends this process, even in the middle of a region. The socket alone would not do, since the parent's forks share it.
void exitWith(long parent) {
  const auto process = static_cast<int>(syscall(SYS_pidfd_open, parent, 0));
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLRDHUP, 0}, {process, POLLIN, 0}}};
  while (poll(watched.data(), watched.size(), -1) <= 0)
    continue;
  _exit(0);
}

Bytes generate(const codegen::Cpu& cpu, ByteView region) {
  if (cpu.name != jit::cudaProcessor)
    return codegen::generateObject(Plan(ir::deserialise(region)), cpu);
  cuda::Settings settings;
  cpu.features.copy(reinterpret_cast<char*>(&settings), sizeof settings);
  return cuda::generateKernel(ir::deserialiseWhole(region), settings).serialise();
}

void answer(const std::vector<Bytes>& request, const jit::Cache& cache) {
  const std::string key(asText(request[0]));
  const codegen::Cpu cpu{std::string(asText(request[1])), std::string(asText(request[2]))};
  try {
    const Bytes object = generate(cpu, request[3]);
    cache.keep(key, object);
    jit::sendFields(STDIN_FILENO, {ByteView(), object});
  } catch (const std::exception& error) {
    jit::sendFields(STDIN_FILENO, {asBytes(error.what()), ByteView()});
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("drywave-jit generates code for drywave, which starts it when it needs it.\n", stderr);
    return 2;
  }
  std::thread(exitWith, std::strtol(argv[1], nullptr, 10)).detach();
  const jit::Cache cache = jit::Cache::open();
  while (const auto request = jit::receiveFields(STDIN_FILENO, 4))
    answer(*request, cache);
}
