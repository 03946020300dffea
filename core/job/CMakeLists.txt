find_package(nlohmann_json 3.11 REQUIRED)

# Nothing here loops over many voxels.
limpid_optimise_lightly()
limpid_precompile(job HEADERS <nlohmann/json.hpp> LIBRARIES nlohmann_json::nlohmann_json)

limpid_glob(sources *.cpp engine/*.cpp)
limpid_add_library(job
  SOURCES ${sources}
  PUBLIC limpid_align limpid_filter limpid_geometry limpid_io limpid_psf limpid_solve limpid_tiling
  PRIVATE limpid_cpu limpid_otf nlohmann_json::nlohmann_json)
target_compile_definitions(limpid_job PRIVATE
  LIMPID_VERSION="${PROJECT_VERSION}"
  LIMPID_CUDA_MODULE="../lib/limpid/limpid-cuda${CMAKE_SHARED_MODULE_SUFFIX}")
