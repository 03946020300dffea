limpid_add_library(otf PUBLIC limpid_image PRIVATE limpid_cpu)
