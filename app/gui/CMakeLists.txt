add_executable(limpid-gui WIN32 main.cpp)
target_link_libraries(limpid-gui PRIVATE limpid_ui)
target_compile_definitions(limpid-gui PRIVATE LIMPID_VERSION="${PROJECT_VERSION}")

# Qt's targets name libOpenGL, which nothing calls and many desktops do not have.
if(LINUX)
  target_link_options(limpid-gui PRIVATE LINKER:--as-needed)
endif()
