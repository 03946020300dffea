// OME-TIFF describes its images in XML. TiffData elements say which page holds which plane.

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>

#include "core/io/tiff_layout.h"
#include "core/io/units.h"

namespace limpid {
namespace {

/// Whatever prefix the writer gave to OME's namespace.
std::vector<pugi::xml_node> childrenNamed(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node child : parent.children()) {
    if (const std::string_view full = child.name(); full.substr(full.find(':') + 1) == name) {
      children.push_back(child);
    }
  }
  return children;
}

/// Files get renamed, so only their UUIDs tell them apart.
bool liesInThisFile(pugi::xml_node pixels, std::string_view ownUuid) {
  std::set<std::string_view> files{ownUuid};
  for (const pugi::xml_node data : childrenNamed(pixels, "TiffData")) {
    for (const pugi::xml_node uuid : childrenNamed(data, "UUID")) {
      files.insert(uuid.child_value());
    }
  }
  files.erase("");
  return files.size() <= 1;
}

pugi::xml_node firstPixelsInThisFile(pugi::xml_node ome) {
  for (const pugi::xml_node image : childrenNamed(ome, "Image")) {
    for (const pugi::xml_node pixels : childrenNamed(image, "Pixels")) {
      if (liesInThisFile(pixels, ome.attribute("UUID").value())) {
        return pixels;
      }
    }
  }
  throw BadFile::unsupported(
      "it is one part of a multi-file OME-TIFF, which Limpid does not read yet");
}

std::vector<PlaneAxis> pageAxes(pugi::xml_node pixels, const PageFormat& format) {
  const auto size = [&](char name) -> std::int64_t {
    return pixels.attribute(fmt::format("Size{}", name).c_str()).as_llong();
  };
  const std::string_view order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) {
    throw BadFile::damaged("its OME metadata has no valid DimensionOrder");
  }
  if (size('X') != format.width || size('Y') != format.height || size('C') % format.samples != 0) {
    throw BadFile::damaged("its pages do not have the size that its OME metadata states");
  }
  std::vector<PlaneAxis> axes;
  for (const char name : order.substr(2)) {
    axes.push_back({name, size(name) / (name == 'C' ? format.samples : 1)});
  }
  return axes;
}

std::int64_t firstPlaneOf(pugi::xml_node data, const std::vector<PlaneAxis>& axes) {
  const auto first = [&](char name) {
    const std::int64_t position = data.attribute(fmt::format("First{}", name).c_str()).as_llong();
    if (position < 0 || position >= lengthAlong(axes, name)) {
      throw BadFile::damaged("its OME metadata places a page outside the image");
    }
    return position;
  };
  return planeIndex(axes, {.time = first('T'), .channel = first('C')}, first('Z'));
}

std::vector<std::uint64_t> mapPages(pugi::xml_node pixels, const std::vector<PlaneAxis>& axes,
                                    const TiffChain& chain) {
  const std::int64_t described = planeCount(axes);
  const std::int64_t present = std::ssize(chain.all);
  if (described > present) {
    throw wrongPageCount(described, present);
  }
  std::vector<pugi::xml_node> runs = childrenNamed(pixels, "TiffData");
  if (runs.empty()) {
    runs.emplace_back();  // All defaults: every page in order.
  }
  std::vector<std::uint64_t> directories(described);
  for (const pugi::xml_node run : runs) {
    const std::int64_t plane = firstPlaneOf(run, axes);
    const std::int64_t page = run.attribute("IFD").as_llong();
    const std::int64_t unstated =
        run.attribute("NumPlanes").as_llong(run.attribute("IFD").empty() ? present : 1);
    const std::int64_t count = std::clamp<std::int64_t>(
        run.attribute("PlaneCount").as_llong(unstated), 0, described - plane);
    if (page < 0 || page > present - count) {
      throw BadFile::damaged("its OME metadata refers to a page that is not there");
    }
    std::copy_n(chain.all.begin() + page, count, directories.begin() + plane);
  }
  if (const std::int64_t missing = std::ranges::count(directories, 0U); missing > 0) {
    throw wrongPageCount(described, described - missing);
  }
  return directories;
}

void readCalibration(pugi::xml_node pixels, StackInfo& info) {
  const auto amount = [&](const std::string& name) {
    return pixels.attribute(name.c_str()).as_double();
  };
  for (const int axis : kAxes) {
    const std::string name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    info.voxelSize[axis] =
        toMicrometres(amount(name), pixels.attribute((name + "Unit").c_str()).as_string("um"));
  }
  info.secondsPerTimePoint =
      toSeconds(amount("TimeIncrement"), pixels.attribute("TimeIncrementUnit").as_string("s"));
}

}  // namespace

std::optional<TiffLayout> omeLayout(const TiffHeader& header) {
  const std::string& xml = header.description;
  const auto mentions = [&](std::string_view text) { return xml.find(text) != std::string::npos; };
  if (xml.starts_with("ImageJ=") || xml.starts_with('{') ||
      !(mentions("<OME") || mentions(":OME "))) {
    return std::nullopt;
  }
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed =
          document.load_string(xml.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
      !parsed) {
    throw BadFile::damaged(fmt::format("its OME metadata is not XML: {}", parsed.description()));
  }
  const pugi::xml_node ome = document.document_element();
  const pugi::xml_node pixels = firstPixelsInThisFile(ome);
  TiffLayout layout{.axes = pageAxes(pixels, header.format)};
  layout.directories = mapPages(pixels, layout.axes, header.chain);
  layout.axes.insert(layout.axes.begin(), {'C', header.format.samples});
  readCalibration(pixels, layout.info);
  if (const std::size_t images = childrenNamed(ome, "Image").size(); images > 1) {
    layout.warn(fmt::format(
        "The file describes {} images (series or positions), and only the first that it holds was "
        "read. For another, open it in Fiji with Bio-Formats and save it as a TIFF of its own.",
        images));
  } else if (layout.directories.size() < header.chain.pages.size()) {
    layout.warn(fmt::format("The file's metadata accounts for only {} of its {} pages.",
                            layout.directories.size(), header.chain.pages.size()));
  }
  if (mentions("ModuloAlong")) {
    layout.warn(
        "The file folds further dimensions, such as angles or phases, into Z, channels or time. "
        "They were not separated.");
  }
  return layout;
}

}  // namespace limpid
