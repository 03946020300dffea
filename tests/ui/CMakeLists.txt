if(NOT LIMPID_WINDOW)
  return()
endif()

limpid_add_library(ui_fixtures SOURCES fixtures.cpp PUBLIC limpid_ui_models limpid_test_support)
limpid_add_test(models LIBRARIES limpid_ui_fixtures)
limpid_add_test(worker EACH_DEVICE LIBRARIES limpid_ui_fixtures limpid_test_solving)

# Every other test here drives the window.
limpid_precompile(window_tests
  HEADERS <QApplication> <QLabel> <QPushButton> <QTest> <QTimer>
  LIBRARIES Qt6::Test Qt6::Widgets)
limpid_add_library(window_driver
  SOURCES window_driver.cpp
  PUBLIC limpid_ui limpid_ui_fixtures Qt6::Test)

limpid_glob(window_tests *_test.cpp)
list(TRANSFORM window_tests REPLACE "_test.cpp$" "")
list(REMOVE_ITEM window_tests models worker)
foreach(name ${window_tests})
  limpid_add_test(${name} LIBRARIES limpid_window_driver)
endforeach()
target_link_libraries(steps_panel_test PRIVATE limpid_test_scenes)
target_link_libraries(psf_panel_test PRIVATE limpid_test_deep)
foreach(name microscopes_window measuring_window calm_window)
  target_link_libraries(${name}_test PRIVATE limpid_test_slides)
endforeach()
add_dependencies(measuring_window_test limpid)
add_dependencies(window_test limpid)
add_dependencies(quality_window_test limpid)

# A window takes the keyboard's focus from any other. They start first, so as not to queue at the end.
set_tests_properties(${window_tests} PROPERTIES LABELS display RESOURCE_LOCK display COST 100)
set_property(TEST ${window_tests} APPEND PROPERTY ENVIRONMENT
  "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'")
