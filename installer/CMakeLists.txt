# Package formats demand these. Whoever publishes packages sets them.
set(LIMPID_MAINTAINER "Unnamed packager <packager@example.org>" CACHE STRING "Who makes the packages")
set(LIMPID_HOMEPAGE "https://example.org/" CACHE STRING "Where the packages say they come from")

set(CPACK_PACKAGE_NAME limpid)
set(CPACK_PACKAGE_VENDOR ${LIMPID_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Deconvolve 3D fluorescence microscope stacks")
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_SOURCE_DIR}/dist)

install(FILES ../README.md DESTINATION share/doc/limpid COMPONENT manual)
install(DIRECTORY ../docs DESTINATION share/doc/limpid COMPONENT manual)

if(WIN32)
  add_subdirectory(windows)
else()
  add_subdirectory(linux)
endif()
