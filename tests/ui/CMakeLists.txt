if(NOT LIMPID_WINDOW)
  return()
endif()

limpid_add_library(ui_fixtures SOURCES fixtures.cpp PUBLIC limpid_ui_models limpid_test_support)
limpid_add_library(window_driver
  SOURCES window_driver.cpp
  PUBLIC limpid_ui limpid_ui_fixtures Qt6::Test)

limpid_add_test(models LIBRARIES limpid_ui_fixtures)
limpid_add_test(worker EACH_DEVICE LIBRARIES limpid_ui_fixtures)
limpid_add_test(panes LIBRARIES limpid_window_driver)
limpid_add_test(window LIBRARIES limpid_window_driver)
target_compile_definitions(window_test PRIVATE LIMPID_PROGRAM="$<TARGET_FILE:limpid>")
add_dependencies(window_test limpid)

set_property(TEST panes window APPEND PROPERTY ENVIRONMENT
  "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'"
  "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/races.supp'")
