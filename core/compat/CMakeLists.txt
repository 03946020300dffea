find_package(TIFF 4.5 REQUIRED)
limpid_add_library(compat PUBLIC limpid_job limpid_geometry limpid_otf PRIVATE TIFF::TIFF)
