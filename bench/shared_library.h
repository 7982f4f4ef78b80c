#pragma once

#include "support/error.h"

#include <dlfcn.h>

namespace drywave::bench {

/// A library that only some sections need. It stays loaded.
class SharedLibrary {
public:
  /// Becomes a pointer to a function of any type.
  struct Symbol {
    void* address;

    template <typename Signature>
    operator Signature*() const {
      return reinterpret_cast<Signature*>(address);
    }
  };

  SharedLibrary(const char* name, std::string_view advice) : handle_(dlopen(name, RTLD_NOW | RTLD_GLOBAL)) {
    if (handle_ == nullptr)
      throw invalidInput("cannot load {}. {}", name, advice);
  }

  Symbol find(const char* name) const { return {dlsym(handle_, name)}; }

private:
  void* handle_;
};

} // namespace drywave::bench
