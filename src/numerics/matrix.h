#pragma once

#include "numerics/host_vectors.h"

#include <cstdint>
#include <memory>
#include <string>

namespace drywave::numerics {

struct ProductForm;

/// D = A * B + C on the registers of one wave.
class MatrixProduct {
public:
  explicit MatrixProduct(const ProductForm& form, HostVectors vectors = widestHostVectors());
  ~MatrixProduct();

  /// The one product that this process has for `form`.
  static std::shared_ptr<const MatrixProduct> shared(const ProductForm& form);

  const ProductForm& form() const;
  unsigned results() const;
  std::string describe() const;

  /// Each pointer is one register's lanes, aligned to 64 bytes. The operands are the registers of C, A and B, then a
  /// sparse product's indices or a scaled product's scales for A and for B. A result may share its storage with the
  /// register of C that has its number, and with no other operand.
  void run(const uint32_t* const* operands, uint32_t* const* results) const noexcept;

private:
  struct Plan;
  std::unique_ptr<const Plan> plan_;
};

} // namespace drywave::numerics
