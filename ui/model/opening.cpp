#include "ui/model/opening.h"

#include <QStandardPaths>
#include <algorithm>
#include <utility>

#include "core/engine/raw_stack.h"
#include "core/image/memory_stack.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"
#include "core/recipe/recipe_file.h"
#include "core/sample/sample.h"
#include "ui/model/model.h"

namespace limpid::ui {
namespace {

std::filesystem::path writeVolume(Volume volume, const std::filesystem::path& path) {
  const MemoryStack stack(std::move(volume));
  copyStack(stack, *createStack(path, stack.info(), IfExists::Replace));
  return path;
}

Opened besideRawStack(Opened result, const std::optional<std::filesystem::path>& given,
                      const std::stop_token& stop) {
  const std::optional<RawStack> raw =
      given ? openRawStack(*given, result.path) : findRawStack(result.path, stop);
  if (!raw) {
    result.recipe = {.method = MethodKind::None};
    result.lacksRaw = true;
    return result;
  }
  return {.path = raw->path,
          .source = raw->source,
          .recipe = raw->recipe,
          .reading = raw->recipe.reading,
          .resultPath = result.path,
          .result = result.source};
}

}  // namespace

std::filesystem::path sampleFolder() {
  return qtToPath(QStandardPaths::writableLocation(QStandardPaths::CacheLocation)) / "sample";
}

Opened openFiles(OpenRequest request, const std::filesystem::path& sampleFolder,
                 const std::stop_token& stop) {
  Opened opened{.recipe = request.settings, .microscope = request.microscope};
  if (request.sample) {
    std::filesystem::create_directories(sampleFolder);
    Sample sample = makeSample();
    request.stack = writeVolume(std::move(sample.stack), sampleFolder / "sample.tif");
    if (request.psfs.empty()) {
      request.psfs = {writeVolume(std::move(sample.psf), sampleFolder / "sample-psf.tif")};
    }
  }
  if (request.recipe) {
    opened.recipe = loadRecipe(std::filesystem::absolute(*request.recipe));
  }
  if (request.stack) {
    opened.reading = request.reading.value_or(opened.recipe ? opened.recipe->reading : Reading());
    const bool isChosen = opened.reading.series.has_value();
    opened.source = openVolume(*request.stack, opened.reading);
    if (!isChosen) {
      opened.reading.series = contentsOf(*opened.source).firstVolume;
    }
    opened.leavesChoice =
        !isChosen && !request.reading && contentsOf(*opened.source).series.size() > 1;
    opened.path = std::filesystem::absolute(*request.stack);
    opened.path = opened.path.has_filename() ? opened.path : opened.path.parent_path();
    // A store may have been chosen by one of its files of metadata.
    if (std::filesystem::is_regular_file(opened.path) &&
        std::filesystem::is_directory(contentsOf(*opened.source).files.front())) {
      opened.path = opened.path.parent_path();
    }
  }
  for (const std::filesystem::path& psf : request.psfs) {
    opened.psfs.push_back(std::filesystem::absolute(psf));
  }
  // Settings that come with a result ask for it to be worked on.
  const bool isAlone = !opened.recipe && !request.reading && request.psfs.empty();
  if (opened.source && (request.raw || (isAlone && isSolvedResult(opened.source->info())))) {
    return besideRawStack(std::move(opened), request.raw, stop);
  }
  return opened;
}

Recipe recipeAfter(const Opened& opened, Recipe recipe) {
  const Reading reading = opened.source ? opened.reading : recipe.reading;
  if (opened.source) {
    // The sample's PSF belongs to no real microscope.
    std::erase_if(recipe.psfs, [](const auto& psf) { return psf.parent_path() == sampleFolder(); });
  }
  if (opened.recipe) {
    const Recipe& loaded = *opened.recipe;
    const bool saysNothingOfPsf = !opened.source && loaded.psfs.empty() &&
                                  loaded.psfModel == PsfModelSettings() &&
                                  loaded.fitted == FittedPsf();
    const auto psfs = saysNothingOfPsf ? recipe.psfs : loaded.psfs;
    recipe = loaded;
    recipe.psfs = psfs;
  }
  if (!opened.psfs.empty()) {
    recipe.psfs = opened.psfs;
  }
  recipe.reading = reading;
  return recipe;
}

}  // namespace limpid::ui
