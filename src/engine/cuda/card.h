#pragma once

#include "engine/cuda/driver_api.h"

#include <array>
#include <functional>
#include <memory>
#include <string>

namespace drywave::engine::cuda {

/// The process's NVIDIA GPU: the first that CUDA_VISIBLE_DEVICES leaves. Any thread may call any member, but only one
/// may `run` at a time. What the driver refuses is thrown as unsupported.
class Card {
public:
  struct Function {
    api::Module module = nullptr;
    api::Function entry = nullptr;
    uint32_t sharedBytes = 0;
  };

  /// Loads the driver on first use, and says so if there is none.
  static Card& get();
  /// Says the same, without taking the card.
  static void requireDriver();
  Card();
  ~Card();

  const std::string& name() const { return name_; }
  /// As in 90 for compute capability 9.0.
  unsigned sm() const { return sm_; }
  uint32_t maxSharedBytes() const { return maxSharedBytes_; }

  api::Address allocate(uint64_t bytes);
  void free(api::Address address) noexcept;
  /// Lets kernels reach the host's memory across the bus, at the address that this returns.
  api::Address pin(uint64_t hostAddress, uint64_t bytes);
  void unpin(uint64_t hostAddress) noexcept;

  // These do not wait for a kernel that is running.
  void upload(api::Address to, const void* from, uint64_t bytes);
  void download(void* to, api::Address from, uint64_t bytes);
  void copy(api::Address to, api::Address from, uint64_t bytes);
  void fill(api::Address to, uint8_t byte, uint64_t bytes);

  /// `image` is PTX or a fatbin.
  std::shared_ptr<const Function> load(const std::string& image, uint32_t sharedBytes,
                                       const std::string& kernel = "kernel");
  /// Calls `meanwhile` again and again until the kernel has ended. Returns the seconds that it took on the card.
  double run(const Function& function, std::array<uint32_t, 3> grid, std::array<uint32_t, 3> block, void** parameters,
             const std::function<void()>& meanwhile);

private:
  struct Driver;

  const Driver& enter() const;
  void check(api::Result result, std::string_view action) const;
  void finishCopy(api::Result started);

  std::unique_ptr<const Driver> driver_;
  api::Context context_ = nullptr;
  api::Stream kernels_ = nullptr, copies_ = nullptr;
  api::Event start_ = nullptr, end_ = nullptr;
  std::string name_;
  unsigned sm_ = 0;
  uint32_t maxSharedBytes_ = 0;
};

} // namespace drywave::engine::cuda
