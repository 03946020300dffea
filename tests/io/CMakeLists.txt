find_package(TIFF REQUIRED)
find_package(nlohmann_json REQUIRED)
limpid_add_library(io_test_support
  SOURCES format_files.cpp tiff_files.cpp
  PUBLIC limpid_io limpid_test_support TIFF::TIFF Qt6::Test)

foreach(name bad_files folder formats pending_file tiff_metadata tiff_pixels tiff_writing)
  limpid_add_test(${name} LIBRARIES limpid_io_test_support)
endforeach()
limpid_add_test(public_files LIBRARIES limpid_io_test_support nlohmann_json::nlohmann_json)

add_executable(write_seeds EXCLUDE_FROM_ALL fuzz/write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE limpid_io_test_support)

option(LIMPID_FUZZ "Link the fuzzers with libFuzzer, which needs Clang" OFF)
foreach(name file names)
  # As a library it is still compiled and linted.
  add_library(${name}_fuzzer_code OBJECT fuzz/${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer_code PUBLIC limpid_io fmt::fmt)
  if(LIMPID_FUZZ)
    add_executable(${name}_fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_fuzzer_code -fsanitize=fuzzer)
  endif()
endforeach()
