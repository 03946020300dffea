limpid_add_library(image
  PUBLIC limpid_base)
