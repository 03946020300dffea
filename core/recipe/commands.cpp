#include "core/recipe/commands.h"

#include <algorithm>

#include "core/steps/step_flags.h"

namespace limpid {
namespace {

class Offers {
 public:
  Offers& add(const RecipeOptions& options, const std::string& group) {
    for (const RecipeOption& option : options) {
      for (const Flag& flag : option.flags) {
        flags.push_back({flag, flag.name, group});
      }
    }
    return *this;
  }

  Offers& addKeys(const std::vector<std::string_view>& keys, const std::string& group) {
    return add(optionsWithKeys(keys), group);
  }

  Offers& addStack() {
    return addKeys({"voxel-size", "region"}, "Stack").add(fileOptions(), "Stack");
  }

  Offers& addAllSteps() {
    return addKeys({"background", "gain", "follow-offset", "skip-fill", "skip-hot-pixels"}, "Stack")
        .addKeys({"before", "after"}, "Steps");
  }

  Offers& addStep(const StepCommand& command) {
    const std::vector<Flag> all = flagsOfSteps();
    for (const Offered& each : command.flags) {
      flags.push_back({*std::ranges::find(all, each.name, &Flag::name), std::string(each.as),
                       "Step", each.required});
    }
    return addKeys(command.keys, "Step");
  }

  /// Here the PSF is the output, so its size needs no prefix.
  Offers& addPsfGrid() {
    addKeys({"voxel-size"}, "PSF").addKeys({"psf-size"}, "PSF").flags.back().as = "size";
    return *this;
  }

  std::vector<OfferedFlag> flags;
};

const StepCommand* stepCommandNamed(std::string_view name) {
  const auto found = std::ranges::find(stepCommands(), name, &StepCommand::name);
  return found == stepCommands().end() ? nullptr : &*found;
}

}  // namespace

const std::vector<StepCommand>& stepCommands() {
  static const std::vector<StepCommand> kCommands{
      {"deskew",
       "Deskew a light-sheet scan, and rotate it to the coverslip.",
       "scan.tif --angle 31.8 --rotate -o straight.tif",
       {},
       {{"deskew", "angle", true}, {"axis"}, {"rotate"}, {"interpolation"}}},
      {"transform",
       "Apply an affine matrix, or one to each time point, plane or channel.",
       "cell.tif --matrix turn.txt --interpolation cubic -o turned.tif",
       {},
       {{"matrix", "matrix", true},
        {"matrix-each", "each"},
        {"interpolation"},
        {"edges"},
        {"fit"},
        {"weights"},
        {"sum"}}},
      {"crop",
       "Keep a box of a stack.",
       "cell.tif --box 0:256,0:256,10:40 -o part.tif",
       {},
       {{"crop", "box", true}}},
      {"project",
       "Project a stack along one axis; by default its maximum along Z.",
       "cell.tif --axis y --kind mean -o side.tif",
       {{"before", R"({"step": "project"})"}},
       {{"project", "axis"}, {"projection", "kind"}}},
      {"filter",
       "Smooth with a Gaussian, or convolve with a kernel along each axis.",
       "cell.tif --kernel-x 0.25,0.5,0.25 --edges valid -o smooth.tif",
       {},
       {{"gaussian"}, {"kernel-x"}, {"kernel-y"}, {"kernel-z"}, {"edges"}}},
      {"correct",
       "Correct for the camera, uneven light and bleaching.",
       "movie.tif --dark dark.tif --flat flat.tif --bleaching -o even.tif",
       {},
       {{"residual-charge"},
        {"dark"},
        {"flat"},
        {"dark-offset"},
        {"keep-dark-level"},
        {"hot-pixels"},
        {"hot-threshold"},
        {"bleaching"}},
       {"background", "gain", "follow-offset", "skip-fill", "skip-hot-pixels"},
       true},
      {"register",
       "Shift a stack onto a reference, or its channels onto one of them.",
       "after.tif --reference before.tif --json -o aligned.tif",
       {},
       {{"register", "reference"},
        {"match-channel", "channel"},
        {"align-channels", "onto-channel"},
        {"interpolation"}},
       {"skip-fill", "skip-hot-pixels"},
       true},
      {"drift",
       "Shift each time point onto the first.",
       "movie.tif --against previous -o steady.tif",
       {{"drift", "true"}},
       {{"drift-against", "against"}, {"match-channel", "channel"}, {"interpolation"}},
       {"skip-fill", "skip-hot-pixels"},
       true},
      {"average",
       "Take the weighted mean or sum of time points, planes or channels.",
       "movie.tif --align --weights 1,2,1 -o mean.tif",
       {{"before", R"({"step": "average"})"}},
       {{"average", "over"}, {"weights"}, {"sum"}, {"align"}},
       {"skip-fill", "skip-hot-pixels"},
       true}};
  return kCommands;
}

std::vector<OfferedFlag> flagsOfCommand(std::string_view command) {
  Offers offers;
  if (const StepCommand* step = stepCommandNamed(command)) {
    offers.addStack().addStep(*step);
  } else if (command == "deconvolve") {
    offers.add(psfOptions(), "PSF")
        .add(solverOptions(), "Solver")
        .add({channelsOption()}, "Solver")
        .add(stepOptions(), "Steps")
        .add(fileOptions(), "Files");
  } else if (command == "denoise") {
    offers.addStack()
        .addKeys({"method", "iterations", "regularisers", "step", kChannelsKey}, "Denoiser")
        .addAllSteps();
  } else if (command == "apply") {
    offers.addStack().addAllSteps();
  } else {
    if (command.starts_with("psf")) {
      offers.addPsfGrid();
    }
    if (command == "psf extract" || command == "psf fit") {
      offers.addKeys({"bead-diameter"}, "PSF");
    }
    if (command == "psf generate" || command == "psf fit") {
      offers.add(opticsOptions(), "Optics");
    }
    offers.add(fileOptions(), "Files");
  }
  return offers.flags;
}

GivenFlags flagsImpliedBy(std::string_view command) {
  const StepCommand* step = stepCommandNamed(command);
  return step                   ? step->implied
         : command == "denoise" ? GivenFlags{{"method", "denoise"}}
                                : GivenFlags();
}

}  // namespace limpid
