limpid_add_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
if(WIN32)
  # The macros of <windows.h> stay in the files that include it.
  set_target_properties(limpid_base PROPERTIES UNITY_BUILD OFF)
endif()
