// Runs products, solves and conversions of the installed rocSPARSE, against dense loops on the host. Every number is a
// small integer, so results are exact in any order of summation. With an argument, it makes only its first product.
#include "common.h"

#include <rocsparse/rocsparse.h>

#include <random>

constexpr int n = 600, columnsOfB = 9;
constexpr double alpha = 2, beta = -3;
constexpr rocsparse_operation plain = rocsparse_operation_none, transposed = rocsparse_operation_transpose;
constexpr rocsparse_index_base fromZero = rocsparse_index_base_zero;

using Numbers = std::vector<double>;
using Indices = std::vector<int>;

void check(rocsparse_status status, int line = __builtin_LINE()) {
  expect(status == rocsparse_status_success, __FILE__, line);
}

std::mt19937 generator(1);
rocsparse_handle handle;

Numbers randomNumbers(size_t count) {
  Numbers numbers(count);
  for (double& number : numbers)
    number = int(generator() % 9) - 4;
  return numbers;
}

/// A square matrix, densely by columns, and in compressed rows on both sides.
struct Matrix {
  explicit Matrix(const Numbers& elements) : dense(elements) {
    for (int row = 0; row < n; ++row) {
      for (int column = 0; column < n; ++column)
        if (at(row, column) != 0) {
          rows.push_back(row);
          columns.push_back(column);
          values.push_back(at(row, column));
        }
      starts.push_back(values.size());
    }
    count = values.size();
    onDevice = {upload(values), upload(starts), upload(columns)};
    check(rocsparse_create_mat_descr(&description));
  }

  template <typename Element>
  static Matrix of(Element element) {
    Numbers elements(n * n);
    for (int i = 0; i < n * n; ++i)
      elements[i] = element(i % n, i / n);
    return Matrix(elements);
  }

  double at(int row, int column) const { return dense[column * n + row]; }

  /// scale * this * x + keep * y, for as many columns as x has.
  Numbers times(const Numbers& x, double scale, double keep, Numbers y) const {
    for (size_t i = 0; i < y.size(); ++i) {
      y[i] *= keep;
      for (int k = 0; k < n; ++k)
        y[i] += scale * at(i % n, k) * x[i / n * n + k];
    }
    return y;
  }

  bool equals(const double* otherValues, const int* otherStarts, const int* otherColumns) const {
    return download(otherValues, count) == values && download(otherStarts, n + 1) == starts &&
           download(otherColumns, count) == columns;
  }

  Numbers dense, values;
  Indices starts{0}, rows, columns;
  int count;
  struct {
    double* values;
    int *starts, *columns;
  } onDevice;
  rocsparse_mat_descr description;
};

/// `multiply` makes y = alpha * A * x + beta * y.
template <typename Multiply>
void judgeProduct(const char* name, const Matrix& a, Multiply multiply, int columns = 1) {
  const Numbers x = randomNumbers(n * columns), y = randomNumbers(n * columns);
  double* result = upload(y);
  check(multiply(upload(x), result));
  judge(name, download(result, y.size()) == a.times(x, alpha, beta, y));
}

void multiplyInRows(const char* name, const Matrix& a, const Matrix& effect, rocsparse_operation operation,
                    bool analyse) {
  const auto [values, starts, columns] = a.onDevice;
  rocsparse_mat_info info = nullptr;
  if (analyse) {
    check(rocsparse_create_mat_info(&info));
    check(rocsparse_dcsrmv_analysis(handle, operation, n, n, a.count, a.description, values, starts, columns, info));
  }
  judgeProduct(name, effect, [&](double* x, double* y) {
    return rocsparse_dcsrmv(handle, operation, n, n, a.count, &alpha, a.description, a.onDevice.values,
                            a.onDevice.starts, a.onDevice.columns, info, x, &beta, y);
  });
}

void multiplyMatrix(const char* name, const Matrix& a, const Matrix& effect, rocsparse_operation operation) {
  const auto multiply = [&](double* b, double* c) {
    return rocsparse_dcsrmm(handle, operation, plain, n, columnsOfB, n, a.count, &alpha, a.description,
                            a.onDevice.values, a.onDevice.starts, a.onDevice.columns, b, n, &beta, c, n);
  };
  judgeProduct(name, effect, multiply, columnsOfB);
}

void throughCoordinates(const Matrix& a) {
  int *rows = onDevice<int>(a.count), *starts = onDevice<int>(n + 1);
  check(rocsparse_csr2coo(handle, a.onDevice.starts, a.count, n, rows, fromZero));
  judge("CSR to COO", download(rows, a.count) == a.rows);
  check(rocsparse_coo2csr(handle, rows, a.count, n, starts, fromZero));
  judge("COO to CSR", download(starts, n + 1) == a.starts);
  judgeProduct("SpMV COO", a, [&](double* x, double* y) {
    return rocsparse_dcoomv(handle, plain, n, n, a.count, &alpha, a.description, a.onDevice.values, rows,
                            a.onDevice.columns, x, &beta, y);
  });
}

void throughPaddedRows(const Matrix& a) {
  int width = 0;
  check(rocsparse_csr2ell_width(handle, n, a.description, a.onDevice.starts, a.description, &width));
  double* values = onDevice<double>(n * width);
  int* columns = onDevice<int>(n * width);
  check(rocsparse_dcsr2ell(handle, n, a.description, a.onDevice.values, a.onDevice.starts, a.onDevice.columns,
                           a.description, width, values, columns));
  judgeProduct("CSR to ELL, and SpMV", a, [&](double* x, double* y) {
    return rocsparse_dellmv(handle, plain, n, n, &alpha, a.description, values, columns, width, x, &beta, y);
  });

  rocsparse_hyb_mat hybrid;
  check(rocsparse_create_hyb_mat(&hybrid));
  check(rocsparse_dcsr2hyb(handle, n, n, a.description, a.onDevice.values, a.onDevice.starts, a.onDevice.columns,
                           hybrid, 0, rocsparse_hyb_partition_auto));
  judgeProduct("CSR to HYB, and SpMV", a, [&](double* x, double* y) {
    return rocsparse_dhybmv(handle, plain, &alpha, a.description, hybrid, x, &beta, y);
  });
}

void throughBlocks(const Matrix& a) {
  constexpr int side = 4, blockRows = n / side;
  constexpr rocsparse_direction order = rocsparse_direction_row;
  int blocks = 0, *starts = onDevice<int>(blockRows + 1);
  check(rocsparse_csr2bsr_nnz(handle, order, n, n, a.description, a.onDevice.starts, a.onDevice.columns, side,
                              a.description, starts, &blocks));
  double* values = onDevice<double>(blocks * side * side);
  int* columns = onDevice<int>(blocks);
  check(rocsparse_dcsr2bsr(handle, order, n, n, a.description, a.onDevice.values, a.onDevice.starts, a.onDevice.columns,
                           side, a.description, values, starts, columns));
  judgeProduct("CSR to BSR, and SpMV", a, [&](double* x, double* y) {
    return rocsparse_dbsrmv(handle, order, plain, blockRows, blockRows, blocks, &alpha, a.description, values, starts,
                            columns, side, x, &beta, y);
  });
}

void convert(const Matrix& a, const Matrix& transpose) {
  const auto [values, starts, columns] = a.onDevice;
  double *newValues = onDevice<double>(a.count), *dense = onDevice<double>(n * n);
  int *newStarts = onDevice<int>(n + 1), *newColumns = onDevice<int>(a.count);
  size_t bytes = 0;
  check(rocsparse_csr2csc_buffer_size(handle, n, n, a.count, starts, columns, rocsparse_action_numeric, &bytes));
  check(rocsparse_dcsr2csc(handle, n, n, a.count, values, starts, columns, newValues, newColumns, newStarts,
                           rocsparse_action_numeric, fromZero, onDevice<char>(bytes)));
  judge("CSR to CSC", transpose.equals(newValues, newStarts, newColumns));

  check(rocsparse_dcsr2dense(handle, n, n, a.description, values, starts, columns, dense, n));
  judge("CSR to dense", download(dense, n * n) == a.dense);
  int count = 0, *counts = onDevice<int>(n);
  check(rocsparse_dnnz(handle, rocsparse_direction_row, n, n, a.description, dense, n, counts, &count));
  check(rocsparse_ddense2csr(handle, n, n, a.description, dense, n, counts, newValues, newStarts, newColumns));
  judge("dense to CSR", count == a.count && a.equals(newValues, newStarts, newColumns));
}

/// Each row's wave spins until the rows that it needs are done.
void solve(const char* name, const Matrix& a, rocsparse_fill_mode triangle) {
  const Matrix t = Matrix::of([&](int row, int column) {
    return row == column ? 2 : (row > column) == (triangle == rocsparse_fill_mode_lower) ? a.at(row, column) : 0;
  });
  const auto [values, starts, columns] = t.onDevice;
  check(rocsparse_set_mat_fill_mode(t.description, triangle));
  rocsparse_mat_info info;
  check(rocsparse_create_mat_info(&info));
  size_t bytes = 0;
  check(rocsparse_dcsrsv_buffer_size(handle, plain, n, t.count, t.description, values, starts, columns, info, &bytes));
  char* scratch = onDevice<char>(bytes);
  check(rocsparse_dcsrsv_analysis(handle, plain, n, t.count, t.description, values, starts, columns, info,
                                  rocsparse_analysis_policy_force, rocsparse_solve_policy_auto, scratch));

  const Numbers solution = randomNumbers(n);
  double* result = onDevice<double>(n);
  check(rocsparse_dcsrsv_solve(handle, plain, n, t.count, &alpha, t.description, values, starts, columns, info,
                               upload(t.times(solution, 1 / alpha, 0, solution)), result, rocsparse_solve_policy_auto,
                               scratch));
  judge(name, download(result, n) == solution);
}

int main(int argumentCount, char**) {
  check(rocsparse_create_handle(&handle));
  // Some rows are empty, and some are half full.
  const Matrix a = Matrix::of([](int row, int) {
    return row % 50 != 7 && generator() % (row % 97 == 3 ? 2 : 40) == 0 ? int(generator() % 5) + 1 : 0;
  });
  multiplyInRows("SpMV CSR", a, a, plain, false);
  if (argumentCount > 1)
    return failures;

  const Matrix transpose = Matrix::of([&](int row, int column) { return a.at(column, row); });
  multiplyInRows("SpMV CSR, adaptive", a, a, plain, true);
  multiplyInRows("SpMV CSR, transposed", a, transpose, transposed, false);
  multiplyMatrix("SpMM", a, a, plain);
  multiplyMatrix("SpMM, transposed", a, transpose, transposed);
  solve("lower triangular solve", a, rocsparse_fill_mode_lower);
  solve("upper triangular solve", a, rocsparse_fill_mode_upper);
  throughCoordinates(a);
  throughPaddedRows(a);
  throughBlocks(a);
  convert(a, transpose);
  return failures;
}
