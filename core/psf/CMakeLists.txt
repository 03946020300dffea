limpid_add_library(psf
  SOURCES background.cpp bead.cpp centre.cpp doubts.cpp field.cpp light.cpp noise.cpp prepare.cpp
    resample.cpp tiles.cpp trim.cpp
  PUBLIC limpid_image)
