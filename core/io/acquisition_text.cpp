#include "core/io/acquisition_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <vector>

#include "core/io/makers/optics_terms.h"

namespace limpid {
namespace {

std::string withNumber(fmt::format_string<double> text, std::optional<double> number) {
  return number ? fmt::format(text, +*number) : "";
}

std::string listOf(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describeScan(const ScanPath& scan) {
  return listOf({!scan.nearsCoverslip   ? ""
                 : *scan.nearsCoverslip ? "towards the coverslip"
                                        : "into the sample",
                 scan.sheetAngle ? fmt::format("sheared along {} by a sheet at {:g} degrees",
                                               "XY"[scan.shearAxis], *scan.sheetAngle)
                                 : ""});
}

}  // namespace

std::optional<double> pinholeInAiryUnits(const ChannelInfo& channel, const Objective& objective) {
  const std::optional<double> unit = pinholeInSample(1, channel.emission, objective);
  return unit && channel.pinhole ? std::optional(*channel.pinhole / *unit) : std::nullopt;
}

std::string describeChannel(const ChannelInfo& channel, const Objective& objective) {
  return listOf({channel.name, std::string(channel.isTransmitted() ? "transmitted light" : ""),
                 std::string(channel.modality ? modalityName(*channel.modality) : ""),
                 channel.unmodelledMode, withNumber("excitation {:g} nm", channel.excitation),
                 withNumber("emission {:.4g} nm", channel.emission),
                 withNumber("pinhole {:.4g} um in the instrument", channel.physicalPinhole),
                 withNumber("pinhole {:.4g} um in the sample", channel.pinhole),
                 withNumber("{:.3g} Airy units", pinholeInAiryUnits(channel, objective)),
                 channel.bitDepth ? fmt::format("{} bits", *channel.bitDepth) : "",
                 std::string(channel.deconvolved ? "deconvolved" : "")});
}

std::string describeChannelBriefly(ChannelInfo channel, const Objective& objective) {
  const std::optional<double> airyUnits = pinholeInAiryUnits(channel, objective);
  channel.transmitted = channel.isTransmitted();
  channel.name.clear();
  if (channel.pinhole) {
    channel.physicalPinhole.reset();
  }
  if (airyUnits) {
    channel.pinhole.reset();
  }
  return listOf({describeChannel(channel, objective), withNumber("pinhole {:.2f} AU", airyUnits)});
}

std::string describeObjective(const Objective& objective) {
  return listOf({withNumber("{:g}x", objective.magnification),
                 withNumber("NA {:g}", objective.numericalAperture), objective.immersion,
                 withNumber("immersion index {:g}", objective.immersionIndex),
                 withNumber("sample index {:g}", objective.sampleIndex)});
}

std::string_view modalityName(Modality modality) {
  constexpr std::array kNames{"widefield", "confocal", "spinning-disk", "two-photon",
                              "light-sheet"};
  return kNames.at(static_cast<std::size_t>(modality));
}

std::vector<std::pair<std::string, std::string>> describeStack(const StackInfo& info,
                                                               const Contents& contents) {
  std::vector<std::pair<std::string, std::string>> rows{
      {"Format",
       listOf({contents.format,
               contents.files.size() > 1 ? fmt::format("{} files", contents.files.size()) : "",
               contents.levels > 1 ? fmt::format("{} levels", contents.levels) : ""})},
      {"Size (X Y Z)", formatExtent(info.extent)},
      {"Channels", fmt::to_string(info.channels)},
      {"Time points", fmt::to_string(info.timePoints)},
      {"Interval", withNumber("{:g} s", info.secondsPerTimePoint)},
      {"Axes in file", contents.axes},
      {"Type", contents.storedType},
      {"Voxel size", formatVoxelSize(info.voxelSize)},
      {"Origin", info.origin == Vector3() ? ""
                                          : fmt::format("{:g}, {:g}, {:g} um", info.origin.x,
                                                        info.origin.y, info.origin.z)},
      {"Objective", describeObjective(info.objective)},
      {"Scan", describeScan(info.scan)}};
  for (std::size_t index = 0; index < info.channelInfo.size(); ++index) {
    rows.emplace_back(fmt::format("Channel {}", index + 1),
                      describeChannel(info.channelInfo[index], info.objective));
  }
  for (std::size_t index = 0; contents.series.size() > 1 && index < contents.series.size();
       ++index) {
    rows.emplace_back(fmt::format("Series {}", index + 1), contents.series[index]);
  }
  std::erase_if(rows, [](const auto& row) { return row.second.empty(); });
  return rows;
}

}  // namespace limpid
