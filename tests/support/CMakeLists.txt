limpid_add_library(test_support
  SOURCES files.cpp shared_files.cpp volumes.cpp
  PUBLIC limpid_image Qt6::Test)
set_source_files_properties(shared_files.cpp PROPERTIES
  COMPILE_DEFINITIONS LIMPID_SHARED_FOLDER="${PROJECT_SOURCE_DIR}/../shared")

limpid_add_library(test_solving SOURCES oracle.cpp solving.cpp PUBLIC limpid_test_support limpid_engine)
if(LIMPID_CUDA)
  add_dependencies(limpid_test_solving limpid_gpu)
endif()

limpid_add_library(test_deep SOURCES deep_sample.cpp PUBLIC limpid_psf limpid_test_solving)

limpid_add_library(test_slides SOURCES bead_slide.cpp PUBLIC limpid_test_support limpid_io limpid_ops)
