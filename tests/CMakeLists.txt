find_package(Qt6 REQUIRED COMPONENTS Test)
# Beside bin/, so that tests find the CUDA module as the programs do.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

# Compiling tests takes longer than running them.
if(NOT MSVC)
  add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

add_subdirectory(support)

# A program that skips in initTestCase() is reported as skipped, not as passed.
function(limpid_register_test name program)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "SKIP +: [A-Za-z:]+::initTestCase"
    ENVIRONMENT "${ARGN}")
endfunction()

# Builds NAME_test.cpp. With EACH_DEVICE it runs once on the CPU and once on CUDA.
function(limpid_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EACH_DEVICE" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${name}_test.cpp ${arg_SOURCES})
  set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
  target_link_libraries(${name}_test PRIVATE limpid_test_support Qt6::Test ${arg_LIBRARIES})
  if(arg_EACH_DEVICE)
    limpid_register_test(${name}_cpu ${name}_test LIMPID_TEST_DEVICE=cpu)
    limpid_register_test(${name}_cuda ${name}_test LIMPID_TEST_DEVICE=cuda)
  else()
    limpid_register_test(${name} ${name}_test)
  endif()
endfunction()

foreach(subject base image io psf sample solve job gpu app ui bench)
  add_subdirectory(${subject})
endforeach()
