# One tree serves both packages: it is the archive's folder, and the .deb's /usr.

if(NOT LIMPID_WINDOW)
  message(FATAL_ERROR "The packages hold the window: LIMPID_PACKAGE needs LIMPID_WINDOW.")
endif()

limpid_publisher_variable(LIMPID_APPSTREAM_ID "org.example.limpid" "The packager's name for Limpid in software centres")
limpid_publisher_variable(LIMPID_APPSTREAM_LICENSE "CC0-1.0" "AppStream demands one, for its own file alone")
set(description "Open a stack and its point spread function, move a slider, and watch the slices
sharpen. Limpid runs on an NVIDIA GPU or on the CPU, from a window or from a
command line.")

# The libraries that belong with the user's graphics driver, fonts, keyboard and session, and the
# Debian package of each. Every other library is bundled.
set(system_libraries
  "ld-linux-x86-64|lib(c|dl|m|mvec|pthread|rt)=libc6 (>= 2.28)"
  "libGL=libgl1"
  "libEGL=libegl1"
  "libX11=libx11-6"
  "libX11-xcb=libx11-xcb1"
  "libxcb=libxcb1"
  "libxcb-glx=libxcb-glx0"
  "libxcb-randr=libxcb-randr0"
  "libxcb-render=libxcb-render0"
  "libxcb-shape=libxcb-shape0"
  "libxcb-shm=libxcb-shm0"
  "libxcb-sync=libxcb-sync1"
  "libxcb-xfixes=libxcb-xfixes0"
  "libxcb-xkb=libxcb-xkb1"
  "libxkbcommon=libxkbcommon0"
  "libxkbcommon-x11=libxkbcommon-x11-0"
  "libICE=libice6"
  "libSM=libsm6"
  "libfontconfig=libfontconfig1"
  "libdbus-1=libdbus-1-3")
list(TRANSFORM system_libraries REPLACE "=.*" "" OUTPUT_VARIABLE system_names)
list(TRANSFORM system_libraries REPLACE "^[^=]*=(.*)" "\\1" OUTPUT_VARIABLE system_packages)
list(JOIN system_names "|" system_names)

get_target_property(qt_core Qt6::Core LOCATION)
cmake_path(GET qt_core PARENT_PATH environment)
cmake_path(GET environment PARENT_PATH environment)
set(python ${environment}/bin/python)

set(programs_rpath "$ORIGIN/../lib/limpid/lib")
set_target_properties(${programs} PROPERTIES INSTALL_RPATH ${programs_rpath})
configure_file(bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake COMPONENT libraries)

add_custom_command(OUTPUT man1/limpid.1.gz
  COMMAND ${CMAKE_COMMAND} -E rm -rf man1
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/man_pages.py $<TARGET_FILE_DIR:limpid> man1
  DEPENDS man_pages.py limpid limpid-gui)
add_custom_target(man_pages ALL DEPENDS man1/limpid.1.gz)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 DESTINATION share/man COMPONENT manual)

configure_file(metainfo.xml.in ${LIMPID_APPSTREAM_ID}.metainfo.xml @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${LIMPID_APPSTREAM_ID}.metainfo.xml
  DESTINATION share/metainfo COMPONENT desktop)
install(FILES limpid.desktop DESTINATION share/applications COMPONENT desktop)
install(FILES file_types.xml DESTINATION share/mime/packages RENAME limpid.xml COMPONENT desktop)
install(FILES ${PROJECT_SOURCE_DIR}/resources/limpid.svg
  DESTINATION share/icons/hicolor/scalable/apps COMPONENT desktop)
install(PROGRAMS limpid-menu DESTINATION bin COMPONENT archive EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/each_package.cmake)
set(CPACK_PACKAGE_FILE_NAME limpid-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_DESCRIPTION ${description})
set(CPACK_PACKAGE_CONTACT ${LIMPID_MAINTAINER})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_HOMEPAGE ${LIMPID_HOMEPAGE})
list(JOIN system_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
# Most of the size is cuFFT's kernels, which are compressed already: xz takes minutes over them.
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_COMPRESSION_LEVEL 9)
include(CPack)
