# CPack reads this once for each kind of package. Only the archive has to add its own menu entry.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_folder}" Limpid archive /)
endif()
