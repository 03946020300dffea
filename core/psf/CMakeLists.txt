limpid_add_library(psf PUBLIC limpid_image limpid_ops PRIVATE limpid_camera limpid_cpu)
