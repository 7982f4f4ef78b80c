// LLVM expands printf into calls of __printf_alloc after the device libraries have been linked, and linking takes only
// what is used by then. So each printf asks for no bytes first. Linking late instead would inline nothing.
#pragma once

global char* __printf_alloc(uint bytes);
#define printf(...) (__printf_alloc(0), printf(__VA_ARGS__))
