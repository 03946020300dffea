add_executable(limpid-gui WIN32 main.cpp)
target_link_libraries(limpid-gui PRIVATE limpid_ui)
target_compile_definitions(limpid-gui PRIVATE LIMPID_VERSION="${PROJECT_VERSION}")
