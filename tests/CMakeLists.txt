find_package(Qt6 REQUIRED COMPONENTS Test)
# Qt defines each test's folders as macros, which would keep tests from sharing precompiled headers.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

# Beside bin/, so that tests find the CUDA module as the programs do.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

# Compiling tests takes longer than running them.
limpid_optimise_lightly()

limpid_precompile(tests HEADERS <QTest> LIBRARIES Qt6::Test)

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
  limpid_use_precompiled(${name}_test)
  if(arg_EACH_DEVICE)
    limpid_register_test(${name}_cpu ${name}_test LIMPID_TEST_DEVICE=cpu)
    limpid_register_test(${name}_cuda ${name}_test LIMPID_TEST_DEVICE=cuda)
  else()
    limpid_register_test(${name} ${name}_test)
  endif()
endfunction()

limpid_add_subfolders()
