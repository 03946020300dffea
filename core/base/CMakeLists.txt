find_package(Threads REQUIRED)
# Not std::format, which adds seconds to compiling each file that uses it.
find_package(fmt 10 REQUIRED)
limpid_add_library(base
  SOURCES parallel.cpp platform.cpp text.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ${CMAKE_DL_LIBS})
