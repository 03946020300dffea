# What scikit-build-core packs. The package brings its libraries, which must be a conda environment's.

set(package ${PROJECT_BINARY_DIR}/python/limpid)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/app/python/limpid DESTINATION . COMPONENT wheel)
install(DIRECTORY ${package} DESTINATION . COMPONENT wheel FILES_MATCHING REGEX "\\.(so|pyi)$")

cmake_path(GET fmt_DIR PARENT_PATH environment)
cmake_path(SET environment NORMALIZE ${environment}/../..)
find_program(LIMPID_PATCHELF patchelf HINTS ${environment}/bin REQUIRED)
configure_file(bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake COMPONENT wheel)
