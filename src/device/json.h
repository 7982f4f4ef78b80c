// The pieces of JSON that the reports of faults and of findings share.
#pragma once

#include "device/memory.h"
#include "object/code_object.h"

#include <nlohmann/json_fwd.hpp>

namespace drywave::device {

using Json = nlohmann::ordered_json;

/// An address as text, because many readers of JSON keep only 53 bits of a number.
std::string hex(uint64_t address);

Json toJson(Dim3 position);
Json toJson(const object::SourceLine& line);
Json toJson(const Allocation& allocation);

/// On one line unless there is an `indent`. Bytes that are not UTF-8 become replacement characters.
std::string textOf(const Json& json, int indent = -1);

} // namespace drywave::device
