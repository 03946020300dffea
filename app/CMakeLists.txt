add_subdirectory(cli)
if(LIMPID_WINDOW)
  add_subdirectory(gui)
endif()
