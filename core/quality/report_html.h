#pragma once

#include "core/io/pending_file.h"
#include "core/quality/report.h"

namespace limpid {

/// One page that needs no other file, and runs no script.
std::string reportToHtml(const Report& report);

/// Writes the page and commits the file. Throws Error if it cannot.
void saveReport(const Report& report, PendingFile& file);

}  // namespace limpid
