#include "core/quality/markup.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"

namespace limpid::markup {
namespace {

std::string base64Png(const Figure& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.width),
                  .height = static_cast<png_uint_32>(picture.height),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<unsigned char> png(size);
  if (png_image_write_to_memory(&image, png.data(), &size, 0, picture.pixels.data(), 0, nullptr) ==
      0) {
    throw Error(fmt::format("Cannot encode a picture of the report: {}.", +image.message));
  }
  std::vector<unsigned char> letters((size + 2) / 3 * 4 + 1);
  const int length = EVP_EncodeBlock(letters.data(), png.data(), static_cast<int>(size));
  return {letters.begin(), letters.begin() + length};
}

/// Takes a range of values, which includes zero, to one of pixels.
struct Axis {
  double fromPixel = 0;
  double toPixel = 0;
  double least = 0;
  double most = 0;

  void include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  double span() const { return most > least ? most - least : 1; }
  double pixel(double value) const {
    return std::lerp(fromPixel, toPixel, (value - least) / span());
  }
  std::vector<double> ticks() const {
    const double decade = std::pow(10, std::floor(std::log10(span() / 1.5)));
    const double decades = span() / decade;
    const double step = decade * (decades > 7 ? 2 : decades > 3 ? 1 : 0.5);
    std::vector<double> values;
    for (auto i = static_cast<int>(std::ceil(least / step)); i * step <= least + span(); ++i) {
      values.push_back(i * step);
    }
    return values;
  }
};

std::string axes(const Axis& x, const Axis& y, const Graph& graph) {
  std::string svg;
  for (const double tick : y.ticks()) {
    svg += fmt::format(R"(<path class="grid" d="M{0} {1:.1f}H{2}"/>)"
                       R"(<text x="{0}" y="{1:.1f}" dx="-6" dy="4" text-anchor="end">{3:g}</text>)",
                       x.fromPixel, y.pixel(tick), x.toPixel, tick);
  }
  for (const double tick : x.ticks()) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" dy="16" text-anchor="middle">{:g}</text>)",
                       x.pixel(tick), y.fromPixel, tick);
  }
  if (graph.marker) {
    svg += fmt::format(R"(<path class="marker" d="M{:.1f} {}V{}"/>)", x.pixel(*graph.marker),
                       y.fromPixel, y.toPixel);
  }
  return svg + fmt::format(R"(<text x="{}" y="{}" dy="32" text-anchor="end">{}</text>)", x.toPixel,
                           y.fromPixel, text(graph.xLabel));
}

}  // namespace

std::string text(std::string_view plain) {
  std::string escaped;
  for (const char letter : plain) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += special ? fmt::format("&#{:d};", letter) : std::string(1, letter);
  }
  return escaped;
}

std::string figure(const Figure& picture) {
  return fmt::format(
      R"(<figure><img alt="{0}" style="aspect-ratio:{1:.4f}" src="data:image/png;base64,{2}">)"
      "<figcaption>{0}</figcaption></figure>\n",
      text(picture.caption), picture.aspect, base64Png(picture));
}

std::string figure(const Graph& graph) {
  Axis x{48, 428};
  Axis y{200, 10};
  x.include(graph.marker.value_or(0));
  for (const Graph::Series& series : graph.series) {
    for (const Graph::Point point : series.points) {
      x.include(point.x);
      y.include(point.y);
    }
  }
  std::string lines;
  std::string legend;
  for (int index = 0; const Graph::Series& series : graph.series) {
    std::string points;
    for (const Graph::Point point : series.points) {
      points += fmt::format("{:.1f},{:.1f} ", x.pixel(point.x), y.pixel(point.y));
    }
    lines.insert(0, fmt::format(R"(<polyline class="series{}" points="{}"/>)", index, points));
    legend += fmt::format(R"(<b class="series{}">{}</b> )", index++, text(series.name));
  }
  return fmt::format(R"(<figure><svg viewBox="0 0 440 240" role="img">{}{}</svg>)"
                     "<figcaption>{}<br>{}</figcaption></figure>\n",
                     axes(x, y, graph), lines, legend, text(graph.caption));
}

}  // namespace limpid::markup
