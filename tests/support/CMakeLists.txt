limpid_add_library(test_support SOURCES volumes.cpp shared_files.cpp PUBLIC limpid_image)
set_source_files_properties(shared_files.cpp PROPERTIES
  COMPILE_DEFINITIONS LIMPID_SHARED_FOLDER="${PROJECT_SOURCE_DIR}/../shared")
