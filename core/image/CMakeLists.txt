limpid_add_library(image
  SOURCES box.cpp memory_stack.cpp sample_type.cpp stack.cpp volume.cpp
  PUBLIC limpid_base)
