#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/base/errors.h"
#include "core/diagnostics/benchmark.h"
#include "core/diagnostics/diagnosis.h"
#include "core/diagnostics/self_test.h"
#include "core/engine/devices.h"
#include "core/options/json_field.h"

namespace limpid::cli {
namespace {

struct BenchArguments {
  std::optional<std::string> grid;
  std::string device = "auto";
  bool json = false;
  std::optional<bool> cameras;
};

Json toJson(Index3 extent) {
  return {extent.x, extent.y, extent.z};
}

/// In units of one copy of the operation's output.
double copiesOf(const OperationTiming& timing, Index3 grid, double copyOfGrid) {
  return timing.milliseconds / copyOfGrid * static_cast<double>(voxelCount(grid)) /
         static_cast<double>(voxelCount(timing.output));
}

void printBenchAsJson(const Backend& backend, Index3 grid, const BenchmarkResult& result) {
  const double copy = result.baselines.front().milliseconds;
  Json json{{"device", backend.name()},
            {"grid_xyz", toJson(grid)},
            {"stack_xyz", toJson(result.stack)},
            {"psf_xyz", toJson(result.psf)}};
  for (const IterationTiming& timing : result.iterations) {
    json["iterations"][timing.name] = {{"ms", timing.milliseconds},
                                       {"copies", timing.milliseconds / copy},
                                       {"grid_xyz", toJson(timing.transform.grid)},
                                       {"tuned", timing.transform.tuned},
                                       {"bytes_per_voxel", timing.bytesPerVoxel}};
  }
  for (const Timing& timing : result.baselines) {
    json["baselines"][timing.name] = {{"ms", timing.milliseconds},
                                      {"copies", timing.milliseconds / copy}};
  }
  for (const OperationTiming& timing : result.operations) {
    json["operations"][timing.name] = {{"ms", timing.milliseconds},
                                       {"copies", copiesOf(timing, grid, copy)},
                                       {"output_xyz", toJson(timing.output)}};
  }
  for (const CameraTiming& camera : result.cameras) {
    Json& entry = json["cameras"][camera.name];
    entry = {{"stack_xyz", toJson(camera.stack)}, {"psf_xyz", toJson(camera.psf)}, {"ms", nullptr}};
    if (camera.iteration) {
      entry.update({{"ms", camera.iteration->milliseconds},
                    {"ps_per_voxel", camera.picosecondsPerVoxel()},
                    {"grid_xyz", toJson(camera.iteration->transform.grid)},
                    {"tuned", camera.iteration->transform.tuned}});
    }
  }
  std::cout << json.dump(2) << '\n';
}

std::string describe(const FftGrid& transform) {
  return formatExtent(transform.grid) + (transform.tuned ? ", fused kernels" : "");
}

void printCameras(const std::vector<CameraTiming>& cameras) {
  if (!cameras.empty()) {
    std::cout << fmt::format("{:<24}{:>10}{:>10}  {:<18}{:<17}{}\n", "Camera stacks", "median ms",
                             "ps/voxel", "stack", "PSF", "grid");
  }
  for (const CameraTiming& camera : cameras) {
    const std::string times = camera.iteration
                                  ? fmt::format("{:.3f}{:>10.1f}", camera.iteration->milliseconds,
                                                camera.picosecondsPerVoxel())
                                  : "too little memory";
    std::cout << fmt::format("  {:<22}{:>20}  {:<18}{:<17}{}\n", camera.name, times,
                             formatExtent(camera.stack), formatExtent(camera.psf),
                             camera.iteration ? describe(camera.iteration->transform) : "");
  }
}

void printBenchAsText(const Backend& backend, Index3 grid, const BenchmarkResult& result) {
  const double copy = result.baselines.front().milliseconds;
  const auto times = [&](const Timing& timing) {
    return fmt::format("  {:<22}{:>10.3f}{:>8.1f}", timing.name, timing.milliseconds,
                       timing.milliseconds / copy);
  };
  std::cout << fmt::format("{}: a random uint16 stack of {}, a PSF of {}, open boundaries\n\n",
                           backend.name(), formatExtent(result.stack), formatExtent(result.psf))
            << fmt::format("{:<24}{:>10}{:>8}{:>13}  {}\n", "One iteration", "median ms", "copies",
                           "bytes/voxel", "grid");
  for (const IterationTiming& timing : result.iterations) {
    std::cout << fmt::format("{}{:>13.1f}  {}\n", times(timing), timing.bytesPerVoxel,
                             describe(timing.transform));
  }
  printCameras(result.cameras);
  std::cout << fmt::format("Baselines on {}\n", formatExtent(grid));
  for (const Timing& timing : result.baselines) {
    std::cout << times(timing) << '\n';
  }
  std::cout << "Operations on that grid, in copies of their output\n";
  for (const OperationTiming& timing : result.operations) {
    std::cout << fmt::format("  {:<22}{:>10.3f}{:>8.2f}{:15}{}\n", timing.name, timing.milliseconds,
                             copiesOf(timing, grid, copy), "", formatExtent(timing.output));
  }
}

/// Null for a GPU that another program holds.
Json freeBytesOf(const Backend& backend) {
  try {
    return backend.freeBytes();
  } catch (const Error&) {
    return nullptr;
  }
}

Json toJson(const Diagnosis& diagnosis) {
  const std::string& whyNoGpu = diagnosis.devices.whyNoGpu;
  Json list;
  for (const auto& backend : diagnosis.devices.backends) {
    list.push_back(
        {{"id", backend->id()}, {"name", backend->name()}, {"free_bytes", freeBytesOf(*backend)}});
  }
  Json json{{"devices", list},
            {"why_no_gpu", whyNoGpu.empty() ? Json() : Json(whyNoGpu)},
            {"remedies", diagnosis.remedies}};
  for (const auto& [name, version] : diagnosis.versions) {
    json["versions"][name] = version;
  }
  return json;
}

Json toJson(const SelfTest& test) {
  Json checks = Json::array();
  for (const SelfTest::Check& check : test.checks) {
    checks.push_back({{"device", check.device},
                      {"name", check.name},
                      {"passed", check.passed()},
                      {"difference", check.difference},
                      {"error", check.error.empty() ? Json() : Json(check.error)}});
  }
  return {{"passed", test.passed()}, {"tolerance", SelfTest::kTolerance}, {"checks", checks}};
}

void printDevices(bool json, bool selfTest, std::stop_token stop) {
  const Diagnosis diagnosis = diagnose();
  const SelfTest test = selfTest ? runSelfTest(diagnosis.devices.backends, stop) : SelfTest();
  if (json) {
    Json report = toJson(diagnosis);
    if (selfTest) {
      report["self_test"] = toJson(test);
    }
    std::cout << report.dump(2) << '\n';
  } else {
    std::cout << toText(diagnosis) << (selfTest ? '\n' + toText(test) : "")
              << (test.passed() ? test.summary() + '\n' : "");
  }
  if (selfTest && !test.passed()) {
    throw Error(test.summary());
  }
}

void bench(const BenchArguments& arguments, std::stop_token stop) {
  constexpr Index3 kCpuGrid{512, 512, 96};
  constexpr Index3 kGpuGrid{512, 512, 128};
  const std::shared_ptr<const Backend> backend = openDevice(arguments.device);
  const Index3 usual = backend->id() == "cpu" ? kCpuGrid : kGpuGrid;
  const Index3 grid = arguments.grid ? parseExtent({"grid", *arguments.grid}) : usual;
  (arguments.json ? printBenchAsJson : printBenchAsText)(
      *backend, grid,
      runBenchmark(*backend, grid, arguments.cameras.value_or(backend->id() != "cpu"), stop));
}

void addDevices(CLI::App& app, std::stop_token stop) {
  CLI::App& command = *app.add_subcommand(
      "devices", "List the GPUs and the CPU, and say what to do if no GPU works.");
  const CLI::Option* selfTest = command.add_flag(
      "--self-test", "Check each GPU against the CPU. The exit status is 0 only if they pass.");
  const CLI::Option* json = command.add_flag("--json", "Print JSON.");
  command.callback([=] { printDevices(json->as<bool>(), selfTest->as<bool>(), stop); });
}

void addBench(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<BenchArguments>();
  CLI::App& command =
      *app.add_subcommand("bench", "Time one iteration and the other steps on a device.");
  command
      .add_option("--grid", arguments->grid,
                  "The FFT grid. Default: 512,512,128 on a GPU, 512,512,96 on the CPU.")
      ->type_name("X,Y,Z");
  command.add_flag("--cameras,!--no-cameras", arguments->cameras,
                   "Also time stacks of the sizes that cameras give. Default: on a GPU. On the CPU "
                   "it takes minutes.");
  command.add_flag("--json", arguments->json, "Print JSON.");
  addDeviceOptions(command, arguments->device);
  command.callback([=] { bench(*arguments, stop); });
}

}  // namespace

void addDeviceCommands(CLI::App& app, std::stop_token stop) {
  addDevices(app, stop);
  addBench(app, stop);
}

}  // namespace limpid::cli
