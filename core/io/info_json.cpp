#include "core/io/info_json.h"

#include <nlohmann/json.hpp>

#include "core/base/or_null.h"
#include "core/io/acquisition_text.h"
#include "core/io/own_record.h"

namespace limpid {

std::string infoToJson(const StackInfo& info, const Contents& contents) {
  using Json = nlohmann::ordered_json;
  const Json recipe = Json::parse(info.provenance, nullptr, false);
  Json json{{"shape_tczyx",
             {info.timePoints, info.channels, info.extent.z, info.extent.y, info.extent.x}},
            {"dtype", contents.storedType},
            {"voxel_um",
             {{"x", orNull(info.voxelSize.x)},
              {"y", orNull(info.voxelSize.y)},
              {"z", orNull(info.voxelSize.z)}}},
            {"seconds_per_time_point", orNull(info.secondsPerTimePoint)},
            {"format", contents.format},
            {"axes", contents.axes},
            {"names", contents.names.empty() ? Json() : Json(contents.names)},
            {"files", contents.files.size()},
            {"series", contents.chosenSeries},
            {"series_names", contents.series},
            {"levels", contents.levels}};
  json.update(Json::parse(encodeOwnRecord(info, {})));
  for (std::size_t i = 0; i < info.channelInfo.size(); ++i) {
    json["channels"][i]["pinhole_airy"] =
        orNull(pinholeInAiryUnits(info.channelInfo[i], info.objective));
  }
  json["notes"] = Json::array();
  json["recipe"] = recipe.is_discarded() ? Json() : recipe;
  for (const Note& note : info.notes) {
    json["notes"].push_back(note.text);
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

StackInfo withMetadataOf(std::string_view json, StackInfo stack) {
  auto stated = nlohmann::ordered_json::parse(json);
  const auto numberIn = [](const auto& value) {
    return value.is_number() ? std::optional(value.template get<double>()) : std::nullopt;
  };
  auto& sides = stated["voxel_um"];
  stack.voxelSize = {numberIn(sides["x"]), numberIn(sides["y"]), numberIn(sides["z"])};
  stack.secondsPerTimePoint = numberIn(stated["seconds_per_time_point"]);
  stack.provenance = stated["recipe"].is_object() ? stated["recipe"].dump(2) + '\n' : "";
  Description described{.axes = {{'C', stack.channels}}, .info = std::move(stack)};
  readOwnRecord(json, described);
  return described.info;
}

}  // namespace limpid
