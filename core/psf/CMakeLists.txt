limpid_add_library(psf SOURCES prepare.cpp PUBLIC limpid_image)
