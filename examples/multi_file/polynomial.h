#pragma once

constexpr int degree = 3;

/// Sets the coefficients, highest first.
void setPolynomial(const int (&coefficients)[degree + 1]);

/// Replaces each of the values, which are in device memory, with the polynomial's value there.
void applyPolynomial(int* values, int count);
