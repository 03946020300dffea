limpid_add_library(quality PUBLIC limpid_engine limpid_picture PRIVATE limpid_psf)
target_compile_definitions(limpid_quality PRIVATE LIMPID_VERSION="${PROJECT_VERSION}")
