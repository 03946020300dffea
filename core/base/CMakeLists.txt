find_package(Threads REQUIRED)
limpid_add_library(base
  SOURCES parallel.cpp platform.cpp text.cpp
  PUBLIC Threads::Threads
  PRIVATE ${CMAKE_DL_LIBS})
