if(SKBUILD)
  add_subdirectory(wheel)
  return()
endif()

# Package formats demand these. Whoever publishes packages sets them.
function(limpid_publisher_variable name default help)
  if(NOT "$ENV{${name}}" STREQUAL "")
    set(default "$ENV{${name}}")
  endif()
  set(${name} "${default}" CACHE STRING ${help})
endfunction()

limpid_publisher_variable(LIMPID_MAINTAINER "Unnamed packager <packager@example.org>" "Who makes the packages")
limpid_publisher_variable(LIMPID_HOMEPAGE "https://example.org/" "Where the packages say they come from")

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
