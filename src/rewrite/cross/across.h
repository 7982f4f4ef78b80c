// Translates a code object to another family, by lifting each kernel and compiling it anew.
#pragma once

#include "object/code_object.h"

namespace drywave::rewrite {

/// `dynamicLdsBytes` become part of each kernel's own LDS. What cannot be translated is thrown as unsupported.
Bytes translateAcross(const object::CodeObject& code, const target::TargetId& to, uint32_t dynamicLdsBytes);

} // namespace drywave::rewrite
