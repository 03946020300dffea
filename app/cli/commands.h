#pragma once

// Each command, with its arguments as typed. Only main.cpp knows the argument parser.

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace limpid::cli {

struct FileArguments {
  std::string input;
  std::string output;
  bool overwrite = false;
  bool quiet = false;
};

/// What is not given comes from the recipe file, or else is the default.
struct DeconvolveArguments : FileArguments {
  std::optional<std::string> recipe;
  std::vector<std::string> psfs;
  std::optional<bool> psfAsIs;
  std::optional<std::string> iterations;
  std::vector<std::string> backgrounds;
  std::vector<std::string> totalVariations;
  std::vector<std::string> pNorms;
  std::optional<std::string> acceleration;
  std::optional<std::string> boundary;
  std::optional<bool> skipSaturated;
  std::optional<std::string> voxelSize;
  std::optional<std::string> region;
  std::string device = "auto";
  std::optional<std::int64_t> memory;
};

struct BenchArguments {
  std::optional<std::string> grid;
  std::string device = "auto";
  bool json = false;
};

void deconvolve(const DeconvolveArguments& arguments, std::stop_token stop);
void convert(const FileArguments& arguments, std::stop_token stop);
void printInfo(const std::string& file, bool json);
void printDevices(bool json);
void bench(const BenchArguments& arguments, std::stop_token stop);

}  // namespace limpid::cli
