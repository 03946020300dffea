limpid_add_library(psf
  PUBLIC limpid_image)
