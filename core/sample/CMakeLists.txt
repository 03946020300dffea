limpid_add_library(sample SOURCES cell.cpp sample.cpp PUBLIC limpid_image)
