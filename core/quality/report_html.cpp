#include "core/quality/report_html.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/publishing.h"
#include "core/quality/findings.h"
#include "core/quality/markup.h"
#include "core/quality/verdict.h"
#include "core/recipe/recipe_json.h"

namespace limpid {
namespace {

using markup::figure;
using markup::paragraph;
using markup::text;

std::string nameOfInput(const std::filesystem::path& path) {
  return pathToText((path.has_filename() ? path : path.parent_path()).filename());
}

/// A folder's name may be that of a study or a patient, so its first file stands for it.
std::string titleOf(const Report& report) {
  std::error_code unknown;
  const bool isFolder = std::filesystem::is_directory(report.subject.stack, unknown);
  return nameOfInput(isFolder && !report.inputs.empty() ? report.inputs.front().path
                                                        : report.subject.stack);
}

std::string channelSection(const Report& report, const ChannelReport& channel) {
  std::string html = fmt::format("<h2>{}</h2>\n<div class=\"figures\">\n",
                                 channel.name.empty() ? "Measurements" : text(channel.name));
  for (const Views* views : {&channel.before, &channel.after, &channel.residuals}) {
    html += fmt::format("<div>{}{}</div>\n", figure(views->top), figure(views->side));
  }
  html += "</div>\n<table>\n";
  for (const Fact& fact : factsOf(report, channel)) {
    html += fmt::format("<tr><th>{}</th><td>{}</td><td class=\"muted\">{}</td></tr>\n",
                        text(fact.name), text(fact.value), text(fact.meaning));
  }
  html += "</table>\n<div class=\"figures\">\n";
  for (const Graph& graph : graphsOf(report, channel)) {
    html += figure(graph);
  }
  return html + fmt::format(
                    "</div>\n<p class=\"muted\">Residuals and graphs come from the region {} "
                    "(X,Y,Z), solved again on its own.</p>\n",
                    formatBox(channel.region));
}

std::string recordSection(const Report& report, const Verdict& verdict) {
  std::string html = "<h2>Inputs and their SHA-256</h2>\n<pre>";
  for (const HashedFile& file : report.inputs) {
    html += fmt::format("{}  {}\n", file.sha256, text(nameOfInput(file.path)));
  }
  html += fmt::format("</pre>\n<h2>Recipe</h2>\n<pre>{}</pre>\n<h2>Notes</h2>\n",
                      text(publishRecord(recipeToJson(report.recipe))));
  for (const Note& note : verdict.remarks) {
    html += paragraph(note.text, note.warning);
  }
  return html;
}

std::string summaryLine(const Report& report) {
  const StackInfo& stack = report.stack;
  const std::string time =
      stack.timePoints > 1
          ? fmt::format(" Time point {} of {}.", report.subject.time + 1, stack.timePoints)
          : "";
  return fmt::format("{} voxels of {}.{} Checked by Limpid {} on {}, with seed {}.",
                     formatExtent(stack.extent), formatVoxelSize(stack.voxelSize), time,
                     LIMPID_VERSION, report.device, report.seed);
}

}  // namespace

std::string reportToHtml(const Report& report) {
  const Verdict verdict = verdictOf(report);
  std::string html = fmt::format("<p class=\"muted\">{}</p>\n{}", text(summaryLine(report)),
                                 markup::verdict(verdict.heading(), verdict.reasons));
  for (const ChannelReport& channel : report.channels) {
    html += channelSection(report, channel);
  }
  html += fmt::format("<h2>Methods</h2>\n<p class=\"methods\">{}</p>\n{}", text(methodsOf(report)),
                      recordSection(report, verdict));
  return markup::page("Quality report: " + titleOf(report), html);
}

void saveReport(const Report& report, PendingFile& file) {
  const std::string html = reportToHtml(report);
  file.commit(std::as_bytes(std::span(html)));
}

}  // namespace limpid
