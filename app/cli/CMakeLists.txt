find_package(CLI11 2.4 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(limpid
  console.cpp deconvolve_command.cpp device_commands.cpp file_commands.cpp flag_values.cpp
  interruption.cpp main.cpp)
target_link_libraries(limpid PRIVATE limpid_job CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(limpid PRIVATE LIMPID_VERSION="${PROJECT_VERSION}")
if(NOT MSVC)
  # Nothing here is hot, and optimising the two header-only libraries takes a minute.
  target_compile_options(limpid PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
if(LIMPID_CUDA)
  add_dependencies(limpid limpid_gpu)
endif()
