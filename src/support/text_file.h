// Text as other people's tools store it.
#pragma once

#include "support/bytes.h"

#include <string>

namespace drywave {

/// A text file's contents as UTF-8 with no byte order mark. Windows' tools write UTF-16, and UTF-8 with a mark.
std::string decodeText(ByteView file);

/// Whether the file starts with a byte order mark, without which `decodeText` changes nothing.
bool hasByteOrderMark(ByteView file);

/// The lines of such a file, without their LF, CRLF or CR.
std::vector<std::string> linesOf(ByteView file);

/// The pieces between runs of spaces and tabs.
std::vector<std::string> wordsOf(std::string_view line);

std::string lowerCase(std::string_view text);

/// Whether any system would take this as the name of a visible file, with no folder in it.
bool isPlainFileName(std::string_view name);

} // namespace drywave
