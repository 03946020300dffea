option(LIMPID_PACKAGE "Install the libraries too, and set up CPack; needs the libraries of .env" OFF)

# Without LIMPID_PACKAGE the programs go on using the libraries that they were built with, so the
# result of `cmake --install` is for this machine only.
set(programs limpid)
if(LIMPID_WINDOW)
  list(APPEND programs limpid-gui)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} RUNTIME DESTINATION bin COMPONENT programs)

if(LIMPID_CUDA)
  set_target_properties(limpid_gpu PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS limpid_gpu LIBRARY DESTINATION lib/limpid COMPONENT cuda)
endif()

# Off the PATH, where they can neither replace nor hide an installed cudaDecon.
foreach(name cudaDecon radialft)
  file(CREATE_LINK ../../../bin/limpid ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION lib/limpid/cudadecon COMPONENT programs)
endforeach()

if(LIMPID_PACKAGE)
  include(package.cmake)
endif()
