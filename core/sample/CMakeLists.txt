limpid_add_library(sample PUBLIC limpid_image)
