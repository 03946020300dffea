#pragma once

namespace limpid {

/// Tells a Windows console, until the program ends, that what it is sent is UTF-8.
void showTextAsUtf8();

}  // namespace limpid
