#include "numerics/matrix.h"

#include "numerics/scalar_product.h"
#include "numerics/vector_product.h"

#include <fmt/core.h>

#include <mutex>

namespace drywave::numerics {

struct MatrixProduct::Plan {
  ProductForm form;
  std::optional<VectorProduct> vectorised;
};

MatrixProduct::MatrixProduct(const ProductForm& form, HostVectors vectors)
    : plan_(std::make_unique<Plan>(form, VectorProduct::plan(form, vectors))) {}

MatrixProduct::~MatrixProduct() = default;

std::shared_ptr<const MatrixProduct> MatrixProduct::shared(const ProductForm& form) {
  // Never destroyed, since threads may still be lifting when the process exits.
  static auto& products = *new std::vector<std::shared_ptr<const MatrixProduct>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (const auto& product : products)
    if (product->form() == form)
      return product;
  return products.emplace_back(std::make_shared<MatrixProduct>(form));
}

const ProductForm& MatrixProduct::form() const { return plan_->form; }

unsigned MatrixProduct::results() const { return form().registersOfC(); }

std::string MatrixProduct::describe() const {
  constexpr std::array summations{"in order",      "saturating", "unrounded",
                                  "flushed pairs", "truncated",  "floored halves"};
  const auto name = [](const Storage& storage) { return encodingOf(storage.element).name; };
  const ProductForm& form = plan_->form;
  std::string text =
      fmt::format("{0}x{0}x{1} {2} += {3} * {4}", form.size, form.depth, name(form.c), name(form.a), name(form.b));
  if (form.blocks > 1)
    text += fmt::format(", {} blocks", form.blocks);
  if (form.sparse)
    text += ", sparse";
  if (form.flushFactors)
    text += ", flushed";
  if (const auto& scaling = form.scaling)
    text += fmt::format(", {} * {} for every {}", name(scaling->a), name(scaling->b), scaling->stretch);
  return text + ", " + summations[static_cast<size_t>(form.summation)];
}

void MatrixProduct::run(const uint32_t* const* operands, uint32_t* const* results) const noexcept {
  if (plan_->vectorised && plan_->vectorised->canRun(operands))
    plan_->vectorised->run(operands, results);
  else
    runScalarProduct(plan_->form, operands, results);
}

} // namespace drywave::numerics
