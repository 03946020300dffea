#pragma once

// The platform* files are the only ones that call the operating system directly.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace limpid {

struct FreeHostMemory {
  void operator()(std::byte* memory) const noexcept;
};
using HostMemory = std::unique_ptr<std::byte[], FreeHostMemory>;

/// Uninitialised memory, aligned for any vector instruction. Throws OutOfMemory.
HostMemory allocateHostMemory(std::int64_t bytes);

/// Memory that this process can take without swapping or being killed.
std::int64_t availableHostMemory();

int usableCores();

std::filesystem::path programFolder();

/// The address of `symbol` in a shared library, which stays loaded. Throws Error with the loader's
/// own words.
void* loadSymbol(const std::filesystem::path& library, const char* symbol);

bool standardErrorIsTerminal();

/// Calls `handler` on Ctrl-C, termination and hang-up. A file size limit or a closed pipe then
/// makes a write fail, where it would have ended the process.
void handleTerminationSignals(void (*handler)(int));

}  // namespace limpid
