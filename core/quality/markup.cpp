#include "core/quality/markup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/io/base64.h"
#include "core/io/publishing.h"

namespace limpid::markup {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --muted: #5d6673; --line: #d9dde3; --accent: #1769c4;
  --plate: #f3f5f8; --warning: #fdf1d7; }
@media (prefers-color-scheme: dark) { :root { --muted: #9aa4b2; --line: #363c45; --accent: #6cb2ff;
  --plate: #1f2329; --warning: #43360f; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin-bottom: 0; }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
.verdict { font-size: 1.35rem; font-weight: 600; margin: 1rem 0 .6rem; }
.muted, figcaption { color: var(--muted); font-size: 13px; }
.warning, .methods, pre { padding: .6rem .9rem; border-radius: 6px; background: var(--plate); }
.warning { background: var(--warning); margin: .4rem 0; }
pre { white-space: pre-wrap; font-size: 13px; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: baseline; padding: .35rem 1rem .35rem 0;
  border-bottom: 1px solid var(--line); }
th { width: 10rem; font-weight: 600; }
td.muted { width: 50%; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr));
  gap: 1.2rem; margin-top: 1.2rem; }
figure { margin: 0 0 .6rem; break-inside: avoid; }
img { display: block; width: 100%; max-height: 40rem; image-rendering: pixelated; }
svg text { fill: var(--muted); font-size: 14px; }
.grid { stroke: var(--line); }
.marker { stroke: var(--muted); stroke-dasharray: 4 3; }
polyline { fill: none; stroke: currentColor; stroke-width: 2; }
figcaption b { margin-right: 1em; }
section .figures { grid-template-columns: repeat(2, minmax(0, 20rem)); margin-top: .6rem; }
section .verdict { font-size: 1rem; margin: .4rem 0; }
.series0 { color: var(--accent); }
.series1 { color: var(--muted); }
)";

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

std::string paragraph(const std::string& sentences, bool warning) {
  return fmt::format("<p class=\"{}\">{}</p>\n", warning ? "warning" : "muted",
                     text(withoutFolders(sentences)));
}

std::string verdict(std::string_view heading, const std::vector<std::string>& reasons) {
  std::string html = fmt::format("<p class=\"verdict\">{}</p>\n", text(heading));
  for (const std::string& reason : reasons) {
    html += paragraph(reason, true);
  }
  return html;
}

std::string page(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n{2}</body>\n</"
      "html>\n",
      text(title), kStyle, body);
}

std::string figure(const Figure& picture) {
  return fmt::format(
      R"(<figure><img alt="{0}" style="aspect-ratio:{1:.4f}" src="data:image/png;base64,{2}">)"
      "<figcaption>{0}</figcaption></figure>\n",
      text(picture.caption), picture.aspect, toBase64(pngOf(picture.image)));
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
