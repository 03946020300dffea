#pragma once

// Giving gigabytes back to the system takes long enough to stall the window.

#include <memory>
#include <utility>

namespace limpid::ui {

void freeInBackground(std::shared_ptr<const void> object);

/// Lets work that is about to allocate count on the memory that has been let go.
void waitUntilFreed();

/// Shares `object`. Whichever thread lets go of it last, another one frees it.
template <class T>
std::shared_ptr<T> shareLarge(T object) {
  auto owner = std::make_shared<T>(std::move(object));
  T* address = owner.get();
  return {address, [owner = std::move(owner)](T*) mutable { freeInBackground(std::move(owner)); }};
}

}  // namespace limpid::ui
