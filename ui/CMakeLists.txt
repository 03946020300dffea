find_package(Qt6 REQUIRED COMPONENTS Core Widgets GLOBAL)
set(vtk_modules GUISupportQt FiltersSources RenderingOpenGL2 RenderingVolumeOpenGL2)
find_package(VTK REQUIRED COMPONENTS ${vtk_modules})

# Widgets take long to optimise and gain nothing by it.
limpid_optimise_lightly()

limpid_precompile(qt_core HEADERS <QObject> <QString> <QTimer> LIBRARIES Qt6::Core)

# Everything that needs no display.
limpid_glob(sources model/*.cpp model/model.h picture/*.cpp preview/*.cpp work/*.cpp)
limpid_add_library(ui_models
  SOURCES ${sources}
  PUBLIC limpid_batch limpid_quality Qt6::Core
  PRIVATE limpid_sample)
set_target_properties(limpid_ui_models PROPERTIES AUTOMOC ON)

limpid_precompile(qt_widgets
  HEADERS <QApplication> <QComboBox> <QLabel> <QPainter> <QPushButton> <QTimer> <QVBoxLayout>
  LIBRARIES Qt6::Widgets)
limpid_glob(sources panels/*.cpp view/*.cpp widgets/*.cpp window/*.cpp)
limpid_add_library(ui
  SOURCES ${sources} ../resources/limpid.qrc
  PUBLIC limpid_ui_models Qt6::Widgets
  PRIVATE limpid_diagnostics ${VTK_LIBRARIES})
set_target_properties(limpid_ui PROPERTIES AUTOMOC ON AUTORCC ON)
# The manual is inside the program, so that Help needs neither a network nor a browser.
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*)
list(APPEND manual ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md)
qt_add_resources(limpid_ui manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
vtk_module_autoinit(TARGETS limpid_ui MODULES ${VTK_LIBRARIES})

# The window's loops over voxels.
if(NOT MSVC)
  set_source_files_properties(picture/patch.cpp picture/slice_image.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
endif()
