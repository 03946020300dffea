#include "core/quality/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/base/text.h"
#include "core/recipe/advice/camera_advice.h"

namespace limpid {
namespace {

std::string lengthUnit(const Report& report) {
  return hasVoxelSize(report.stack) ? "µm" : "voxels";
}

Fact resolutionFact(const Report& report, const char* name, const ShellCurve& raw,
                    const ShellCurve& restored) {
  const auto describe = [&](const ShellCurve& curve) {
    const std::optional<double> period = curve.resolution();
    return fmt::format("{:.3g} {}{}", period.value_or(1 / curve.shells.back().frequency),
                       lengthUnit(report), period ? "" : ", the voxels' limit");
  };
  // Smoothing, too, can make the halves agree on every frequency that it leaves empty.
  const bool measured = restored.resolution() || !raw.resolution();
  return {
      name,
      fmt::format(
          "{} (raw: {})",
          measured ? describe(restored) : "not measurable: the halves agree to the voxels' limit",
          describe(raw)),
      "The finest period on which two independently deconvolved halves of the photons agree. "
      "Detail finer than the raw figure was inferred, not recorded: repeatable, but not proven."};
}

Graph correlationGraph(const Report& report, const char* directions, const ShellCurve& raw,
                       const ShellCurve& restored) {
  const auto series = [](const char* name, const ShellCurve& curve) {
    Graph::Series line{name};
    for (const Shell& shell : curve.shells) {
      line.points.push_back({shell.frequency, shell.correlation});
    }
    return line;
  };
  const std::optional<double> period = restored.resolution();
  return {hasVoxelSize(report.stack) ? "cycles per µm" : "cycles per voxel",
          fmt::format("Fourier shell correlation, {}. Resolution ends where it falls below 1/7.",
                      directions),
          {series("Result", restored), series("Raw", raw)},
          period ? std::optional(1 / *period) : std::nullopt};
}

}  // namespace

std::vector<Fact> factsOf(const Report& report, const ChannelReport& channel) {
  const std::string ratio =
      channel.lightIn > 0 ? fmt::format(" ({:.1f} %)", 100 * channel.lightOut / channel.lightIn)
                          : "";
  std::vector<Fact> facts{
      {"Total intensity",
       fmt::format("{:.4g} to {:.4g} counts{}", channel.lightIn, channel.lightOut, ratio),
       fmt::format(
           "Sums above the background of {:.6g}{}. They differ where blur carries light "
           "across the faces of the stack, as it does in widefield data.",
           channel.levels.background,
           channel.lightIsOfRegion ? ", in the examined region and before any later steps" : "")},
      {"Camera", describeDetector(channel.levels),
       channel.levels.law.usable()
           ? fmt::format("The sample gives {:.3g} photons a voxel on average.",
                         channel.photonsPerVoxel)
           : "The noise does not tell the gain."}};
  for (const Note& note : describeDefects(channel.levels, channel.settings, true)) {
    facts.push_back({"Corrected", note.text, "Found in the raw stack, before the solve."});
  }
  if (!channel.checks) {
    return facts;
  }
  const PhotonChecks& checks = *channel.checks;
  if (!checks.restored.lateral.shells.empty() && !checks.raw.lateral.shells.empty()) {
    facts.push_back(
        resolutionFact(report, "Resolution in XY", checks.raw.lateral, checks.restored.lateral));
  }
  if (!checks.restored.axial.shells.empty() && !checks.raw.axial.shells.empty()) {
    facts.push_back(
        resolutionFact(report, "Resolution in Z", checks.raw.axial, checks.restored.axial));
  }
  facts.push_back(
      {"Residuals", fmt::format("{:.2f} times the noise", channel.residualSpread),
       "The data less the blurred result. About 1, with no shapes in the map, is right."});
  facts.push_back({"Noise in the result", fmt::format("{:.1f} %", 100 * checks.noiseShare),
                   "How much of the result's contrast would differ in a second exposure."});
  return facts;
}

std::vector<Graph> graphsOf(const Report& report, const ChannelReport& channel) {
  std::vector<Graph> graphs;
  if (const auto& checks = channel.checks) {
    graphs = {correlationGraph(report, "in XY", checks->raw.lateral, checks->restored.lateral),
              correlationGraph(report, "in Z", checks->raw.axial, checks->restored.axial)};
  }
  if (channel.prediction) {
    graphs.push_back(heldOutGraph({channel.prediction->course}, channel.settings.iterations));
  }
  std::erase_if(graphs, [](const Graph& graph) { return graph.series.front().points.size() < 2; });
  return graphs;
}

}  // namespace limpid
