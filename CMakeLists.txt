cmake_minimum_required(VERSION 3.25)
project(Limpid VERSION 0.1.0 LANGUAGES C CXX)

option(LIMPID_CUDA "Build the CUDA module" ON)
option(LIMPID_WINDOW "Build limpid-gui, which needs Qt and VTK" ON)
option(LIMPID_PYTHON "Build the Python package, which needs nanobind and NumPy" OFF)
option(BUILD_TESTING "Build the tests, which need Qt Test" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(MSVC)
  # /EHc- lets the CUDA module's extern "C" entry throw.
  set(msvc_options /utf-8 /bigobj /EHc- /Zc:__cplusplus /Zc:preprocessor)
  list(TRANSFORM msvc_options PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_options)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:${msvc_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
else()
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>")
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
  # Threads get the 8 MiB of stack that they have on Linux.
  if(MSVC)
    add_link_options(/STACK:8388608)
  else()
    add_link_options(LINKER:--stack,8388608)
  endif()
endif()

include(targets.cmake)
add_custom_target(limpid_layers
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/layers.cmake
  COMMENT "Checking that includes follow the layers")

find_package(nlohmann_json 3.11 REQUIRED)
add_subdirectory(core)
if(LIMPID_CUDA)
  enable_language(CUDA)
endif()
add_subdirectory(gpu)
if(LIMPID_WINDOW OR BUILD_TESTING)
  find_package(Qt6 REQUIRED COMPONENTS Core)  # MinGW's cannot be found afresh in each folder.
endif()
if(LIMPID_WINDOW)
  add_subdirectory(ui)
endif()
if(LIMPID_PYTHON)
  find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
endif()
add_subdirectory(app)
add_subdirectory(installer)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
