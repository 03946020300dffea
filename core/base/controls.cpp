#include "core/base/controls.h"

#include <atomic>

namespace limpid {
namespace {

std::string flagFor(std::string_view key) {
  return "--" + std::string(key);
}

std::atomic<std::string (*)(std::string_view)> controlNamer = flagFor;

}  // namespace

std::string controlFor(std::string_view key) {
  return controlNamer.load()(key);
}

std::string_view remedyFor(std::string_view commandLine, std::string_view window) {
  return controlNamer == flagFor ? commandLine : window;
}

void nameControlsWith(std::string (*name)(std::string_view key)) {
  controlNamer = name;
}

}  // namespace limpid
