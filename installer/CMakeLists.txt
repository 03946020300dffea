# `cmake --install` gives the layout that the programs expect. They go on using the libraries that
# they were built with, so the result is for this machine only.
set(programs limpid)
if(TARGET limpid-gui)
  list(APPEND programs limpid-gui)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} RUNTIME DESTINATION bin COMPONENT programs)

if(LIMPID_CUDA)
  set_target_properties(limpid_gpu PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS limpid_gpu LIBRARY DESTINATION lib/limpid COMPONENT cuda)
endif()
