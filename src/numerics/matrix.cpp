#include "numerics/matrix.h"
