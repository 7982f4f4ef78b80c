// A program is one of the images that DPC++ has made: finished machine code, so building it only loads it.
#pragma once

#include "sycl/context.h"

namespace drywave::sycl {

/// What a kernel's attributes demand of its work-groups. Zero stands for anything.
struct GroupRules {
  Sizes required{}, largest{};
  size_t mostItems = 0;
  uint32_t subGroupSize = 0;
};

class Program : public Handle {
public:
  struct Image {
    Device* device;
    std::string bytes;
    hip::Module module = nullptr;
    std::string log; ///< Why it did not load.
  };

  Program(Context& context, std::vector<Image> images, std::span<const Metadata> metadata);
  ~Program();

  /// For these devices, or for all of its own if there are none.
  void build(std::span<Device* const> devices, const char* options);
  const Image& imageFor(const Device& device) const;
  hip::Module moduleFor(const Device& device) const;
  /// The memory of a device_global.
  std::span<char> variable(const Device& device, const std::string& name) const;
  GroupRules rulesOf(const std::string& kernel) const;

  const std::vector<Image>& images() const { return images_; }
  const std::string& options() const { return options_; }

  const Retained<Context> context;

private:
  void note(const Metadata& entry);

  std::vector<Image> images_;
  std::string options_;
  std::map<std::string, GroupRules> rules_;
  std::map<std::string, std::string> symbols_; ///< Of the variables, by the names that SYCL's runtime has for them.
};

} // namespace drywave::sycl
