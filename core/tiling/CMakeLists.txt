limpid_add_library(tiling PUBLIC limpid_solve PRIVATE limpid_psf)
