#include "core/picture/scale_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "core/base/errors.h"
#include "core/picture/round_number.h"

namespace limpid {
namespace {

// The command line has no fonts, and a length needs few letters, so they are drawn as strokes. A
// digit is 1 high, and y runs upwards.
using PenPoint = std::complex<double>;
using Stroke = std::vector<PenPoint>;

struct Glyph {
  std::vector<Stroke> strokes;
  double advance = 0.78;
};

Stroke arc(PenPoint centre, PenPoint radii, double fromDegrees = 0, double toDegrees = 360) {
  constexpr int kSteps = 24;
  Stroke points;
  for (int step = 0; step <= kSteps; ++step) {
    const double angle =
        std::lerp(fromDegrees, toDegrees, 1.0 * step / kSteps) * std::numbers::pi / 180;
    points.push_back(centre +
                     PenPoint(radii.real() * std::cos(angle), radii.imag() * std::sin(angle)));
  }
  return points;
}

/// 'u' stands for the micro sign.
const Glyph& glyphOf(char letter) {
  static const std::map<char, Glyph> kGlyphs{
      {'0', {{arc({.28, .5}, {.28, .5})}}},
      {'1', {{Stroke{{.1, .8}, {.35, 1}, {.35, 0}}}}},
      {'2', {{arc({.28, .73}, {.27, .27}, 165, -35), Stroke{{.5, .575}, {0, 0}, {.56, 0}}}}},
      {'3', {{arc({.27, .765}, {.25, .235}, 155, -90), arc({.27, .265}, {.28, .265}, 90, -160)}}},
      {'4', {{Stroke{{.43, 0}, {.43, 1}, {0, .28}, {.58, .28}}}}},
      {'5', {{Stroke{{.52, 1}, {.11, 1}, {.065, .546}}, arc({.27, .32}, {.29, .32}, 135, -155)}}},
      {'6', {{arc({.29, .31}, {.27, .31}), arc({.45, .35}, {.43, .65}, 85, 180)}}},
      {'7', {{Stroke{{0, 1}, {.56, 1}, {.2, 0}}}}},
      {'8', {{arc({.28, .77}, {.24, .23}), arc({.28, .27}, {.28, .27})}}},
      {'9', {{arc({.27, .69}, {.27, .31}), arc({.11, .65}, {.43, .65}, -95, 0)}}},
      {'.', {{arc({.05, .02}, {.02, .02})}, .34}},
      {' ', {{}, .36}},
      {'u',
       {{Stroke{{0, .7}, {0, -.28}}, arc({.24, .25}, {.24, .25}, 180, 360),
         Stroke{{.48, .7}, {.48, 0}}},
        .74}},
      {'m',
       {{Stroke{{0, 0}, {0, .7}}, arc({.2, .5}, {.2, .2}, 180, 0), Stroke{{.4, .5}, {.4, 0}},
         arc({.6, .5}, {.2, .2}, 180, 0), Stroke{{.8, .5}, {.8, 0}}},
        .8}}};
  return kGlyphs.at(letter);
}

/// How much of each pixel is inked.
using Ink = std::map<std::pair<int, int>, double>;

void inkSegment(PenPoint from, PenPoint to, double radius, Ink& ink) {
  const PenPoint along = to - from;
  const auto [left, right] = std::minmax({from.real(), to.real()});
  const auto [top, bottom] = std::minmax({from.imag(), to.imag()});
  for (auto y = static_cast<int>(top - radius - 1); y <= bottom + radius; ++y) {
    for (auto x = static_cast<int>(left - radius - 1); x <= right + radius; ++x) {
      const PenPoint offset = PenPoint(x + 0.5, y + 0.5) - from;
      const double distance =
          std::abs(offset - along * std::clamp((offset / along).real(), 0.0, 1.0));
      ink[{x, y}] = std::clamp(radius + 0.5 - distance, ink[{x, y}], 1.0);
    }
  }
}

double widthOfText(const std::string& text) {
  double width = 0;
  for (const char letter : text) {
    width += glyphOf(letter).advance;
  }
  return width;
}

void inkText(const std::string& text, PenPoint start, double height, Ink& ink) {
  for (const char letter : text) {
    for (const Stroke& stroke : glyphOf(letter).strokes) {
      for (std::size_t i = 1; i < stroke.size(); ++i) {
        inkSegment(start + height * std::conj(stroke[i - 1]), start + height * std::conj(stroke[i]),
                   std::max(0.065 * height, 0.5), ink);
      }
    }
    start += height * glyphOf(letter).advance;
  }
}

/// White, or black where the picture is bright.
void applyInk(Ink ink, RgbImage& image) {
  std::erase_if(ink, [&](const auto& dot) {
    const auto [x, y] = dot.first;
    return x < 0 || y < 0 || x >= image.width || y >= image.height;
  });
  double brightness = 0;
  for (const auto& [place, share] : ink) {
    const Rgb& pixel = image.at(place.first, place.second);
    brightness += (0.3 * pixel[0] + 0.6 * pixel[1] + 0.1 * pixel[2]) / std::ssize(ink);
  }
  for (const auto& [place, share] : ink) {
    for (std::uint8_t& part : image.at(place.first, place.second)) {
      part = std::lround(std::lerp(part, brightness > 140 ? 0 : 255, share));
    }
  }
}

}  // namespace

void drawScaleBar(RgbImage& image, double pixelsPerMicrometre, std::optional<double> micrometres) {
  const double height =
      std::max(std::min(std::max(image.width, image.height) / 32.0, image.height / 5.0), 7.0);
  const double length =
      micrometres.value_or(roundNumberBelow(image.width / 3.5 / pixelsPerMicrometre));
  const std::string text = fmt::format("{} um", std::round(length * 1e4) / 1e4);
  const auto margin = static_cast<int>(0.7 * height);
  const int thickness = std::max(static_cast<int>(0.3 * height), 2);
  const double bar = std::round(length * pixelsPerMicrometre);
  const double span = std::max(bar, height * widthOfText(text));
  if (bar < 1 || span + 2 * margin > image.width || 2 * height + margin > image.height) {
    throw UsageError(
        fmt::format("A scale bar of {:g} um does not fit a picture of {:.3g} um in {} x {} pixels. "
                    "Choose another length, none, or a wider picture.",
                    length, image.width / pixelsPerMicrometre, image.width, image.height));
  }
  const double middle = image.width - margin - span / 2;
  const int top = image.height - margin - thickness;
  Ink ink;
  inkText(text, {middle - height * widthOfText(text) / 2, top - 0.55 * height}, height, ink);
  for (int y = top; y < top + thickness; ++y) {
    for (int x = 0; x < bar; ++x) {
      ink[{static_cast<int>(middle - bar / 2) + x, y}] = 1;
    }
  }
  applyInk(std::move(ink), image);
}

}  // namespace limpid
