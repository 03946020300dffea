#pragma once

namespace limpid {

/// From now on, freeing a large block gives it back to the system. Otherwise glibc keeps tens of
/// mebibytes for each thread, which a limit on memory cannot allow for.
void returnFreedMemoryAtOnce();

}  // namespace limpid
