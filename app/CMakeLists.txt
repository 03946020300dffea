add_subdirectory(cli)
if(LIMPID_WINDOW AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gui/CMakeLists.txt)
  add_subdirectory(gui)
endif()
