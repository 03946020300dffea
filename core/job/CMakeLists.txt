find_package(nlohmann_json 3.11 REQUIRED)

limpid_add_library(job
  SOURCES advice.cpp benchmark.cpp command_line.cpp devices.cpp frame_input.cpp job.cpp
          parameters.cpp recipe.cpp recipe_file.cpp recipe_json.cpp region_solver.cpp
  PUBLIC limpid_io limpid_psf limpid_solve
  PRIVATE limpid_cpu nlohmann_json::nlohmann_json)
target_compile_definitions(limpid_job PRIVATE
  LIMPID_VERSION="${PROJECT_VERSION}"
  LIMPID_CUDA_MODULE="../lib/limpid/limpid-cuda${CMAKE_SHARED_MODULE_SUFFIX}")
