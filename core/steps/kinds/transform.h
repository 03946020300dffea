#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/options/number_text.h"
#include "core/steps/settings.h"
#include "core/steps/stage.h"

namespace limpid::step {

struct Transform {
  static constexpr std::string_view kName = "transform";

  std::vector<Affine> matrices{Affine()};
  Series each = Series::TimePoints;  ///< What several matrices stand for.
  Interpolation interpolation = Interpolation::Linear;
  Edges edges = Edges::Zero;
  bool holdsAll = false;  ///< Moves and sizes the output to hold all of the input.

  bool operator==(const Transform&) const = default;

  static StepKind describe() {
    return {
        .title = "Affine transform",
        .help = "Moves, turns, scales or shears the stack by a matrix.",
        .place = Place::UsuallyAfter,
        .settings = {setting(&Transform::matrices, asMatrices(),
                             {{"matrix", Effect::Adds, "Transforms the stack."}}),
                     setting(&Transform::each,
                             asSeries({"each", "What several matrices stand for.", "Several for"}),
                             {{"matrix-each", Effect::Changes}}),
                     interpolationSetting<Transform>(), edgesSetting<Transform>(),
                     setting(
                         &Transform::holdsAll,
                         asSwitch({"fit", "Moves and sizes the output to hold the whole result.",
                                   "Fit the result"}),
                         {{"fit", Effect::Changes}})},
        .countsInMicrometres = true};
  }

  void reshape(StackInfo& stack) const {
    const Resampling plan = plansFor(stack).front();
    stack.extent = {plan.output.x, plan.output.y, goesByPlane() ? stack.extent.z : plan.output.z};
    stack.origin = stack.origin + plan.origin;
    stack.scan = scanAfter(stack.scan);
  }

  Stage fit(const Fitting& to) const {
    const std::vector<Resampling> plans = plansFor(to.stack);
    Stage stage = goesByPlane() ? planeStage(plans) : resamplingStage(plans, each);
    stage.distorts = distorts();
    return withWarningOnUnits("Affine transform", to.stack, std::move(stage));
  }

 private:
  /// A correction between channels leaves the scan as it was. A turn or a shear does not.
  ScanPath scanAfter(ScanPath scan) const {
    const auto allHave = [this](int row, Vector3 wanted) {
      constexpr double kSlight = 0.1;
      return std::ranges::all_of(matrices, [&](const Affine& map) {
        return std::ranges::all_of(kAxes, [&](int axis) {
          return std::abs(map.rows[row][axis] - wanted[axis]) < kSlight;
        });
      });
    };
    const bool keepsZ = allHave(2, {0, 0, 1});
    if (!keepsZ || !allHave(0, {1, 0, 0}) || !allHave(1, {0, 1, 0})) {
      scan = {.nearsCoverslip = scan.nearsCoverslip};
    }
    if (!keepsZ && scan.nearsCoverslip) {
      scan.nearsCoverslip =
          allHave(2, {0, 0, -1}) ? std::optional(!*scan.nearsCoverslip) : std::nullopt;
    }
    return scan;
  }

  bool distorts() const {
    return std::ranges::any_of(matrices,
                               [](const Affine& map) { return map != translation(map({})); });
  }

  static Spelling<std::vector<Affine>> asMatrices() {
    const auto rows = [](const std::vector<Affine>& all) { return mapped(all, &Affine::rows); };
    return {{"matrix",
             "3 x 4 or 4 x 4 numbers that take an input point, in micrometres from the first "
             "voxel's centre, to its place in the output; or several such matrices.",
             "Matrix, µm"},
            "FILE",
            [=](const auto& all) { return Json(rows(all)); },
            [](const JsonField& field) { return parseMatrixList(field.listAsText()); },
            [=](const auto& all) { return fmt::format("{}", fmt::join(rows(all), ",\n")); },
            [](const GivenFlag& flag) { return parseMatrixList(flag.text); },
            requireInverses,
            Form::Rows};
  }

  static void requireInverses(const std::vector<Affine>& all) {
    for (const Affine& matrix : all) {
      try {
        inverse(matrix);
      } catch (const UsageError& error) {
        throw all.size() == 1
            ? error
            : UsageError(fmt::format("Matrix {}: {}", &matrix - all.data() + 1, error.what()));
      }
    }
  }

  bool goesByPlane() const { return matrices.size() > 1 && each == Series::Planes; }

  /// What `map` does within the plane at `depth`.
  static Affine withinPlane(Affine map, double depth) {
    if (map.rows[2] != Affine().rows[2]) {
      throw UsageError("A matrix for one plane must keep it in place: its third row is 0 0 1 0.");
    }
    for (const int axis : {0, 1}) {
      map.rows[axis][3] += depth * std::exchange(map.rows[axis][2], 0);
    }
    return map;
  }

  struct SharedCanvas {
    Vector3 origin;
    Index3 extent;
  };

  static SharedCanvas canvasHolding(const std::vector<Affine>& maps, const StackInfo& stack) {
    constexpr double kRounding = 1e-6;
    Vector3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Vector3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (const Affine& map : maps) {
      const Resampling own = planTransform(stack.extent, stack.voxelSize, map, Canvas::Fit);
      for (const int axis : kAxes) {
        low[axis] = std::min(low[axis], own.origin[axis]);
        high[axis] =
            std::max(high[axis], own.origin[axis] + (own.output[axis] - 1) * sideOf(stack, axis));
      }
    }
    SharedCanvas canvas{.origin = low};
    for (const int axis : kAxes) {
      const double span = std::min((high[axis] - low[axis]) / sideOf(stack, axis), 1e15);
      canvas.extent[axis] = std::llround(std::ceil(span - kRounding)) + 1;
    }
    return canvas;
  }

  /// One for each matrix, all onto the same grid. Those for planes are one voxel deep.
  std::vector<Resampling> plansFor(const StackInfo& stack) const {
    std::vector<Affine> maps = matrices;
    if (maps.size() != 1) {
      requireOneForEach(maps.size(), "matrices", each, stack);
    }
    StackInfo image{.extent = stack.extent, .voxelSize = stack.voxelSize};
    if (goesByPlane()) {
      image.extent.z = 1;
      for (std::size_t z = 0; z < maps.size(); ++z) {
        maps[z] = withinPlane(maps[z], z * sideOf(stack, 2));
      }
    }
    const SharedCanvas canvas =
        holdsAll ? canvasHolding(maps, image) : SharedCanvas{.extent = image.extent};
    std::vector<Resampling> plans;
    for (const Affine& map : maps) {
      Resampling& plan = plans.emplace_back(planTransform(
          image.extent, image.voxelSize, translation(Vector3() - canvas.origin) * map));
      plan.output = canvas.extent;
      plan.origin = canvas.origin;
      plan.interpolation = interpolation;
      plan.edges = edges;
    }
    return plans;
  }

  static Stage planeStage(const std::vector<Resampling>& plans) {
    Stage stage{.pads = pads(plans.front())};
    stage.inputBox = [whole = plans.front().input](Frame, const Box& box) {
      return Box{{0, 0, box.origin.z}, {whole.x, whole.y, box.extent.z}};
    };
    stage.place = stage.compute = [plans, inputBox = stage.inputBox](const StageRequest& request) {
      const Volume input = request.read(inputBox(request.frame, request.box));
      Volume output(request.box.extent);
      for (std::int64_t z = 0; z < input.extent().z; ++z) {
        const Volume plane = crop(input, sliceOf(wholeBox(input.extent()), 2, z));
        const Resampling plan = padded(plans[request.box.origin.z + z], request.padding);
        paste(resample(request.processor, plane, plan, sliceOf(request.box, 2, 0)), output,
              {0, 0, z});
      }
      return output;
    };
    return stage;
  }
};

}  // namespace limpid::step
