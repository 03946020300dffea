limpid_add_library(psf
  SOURCES background.cpp bead.cpp centre.cpp light.cpp noise.cpp prepare.cpp resample.cpp trim.cpp
  PUBLIC limpid_image)
