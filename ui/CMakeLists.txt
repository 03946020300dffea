find_package(Qt6 REQUIRED COMPONENTS Core Widgets GLOBAL)
set(vtk_modules GUISupportQt FiltersSources RenderingOpenGL2 RenderingVolumeOpenGL2)
find_package(VTK REQUIRED COMPONENTS ${vtk_modules})

# Everything that needs no display.
limpid_add_library(ui_models
  SOURCES
    model/comparison.cpp model/contrast.cpp model/device_model.cpp model/frame_store.cpp
    model/guidance.cpp model/inputs.cpp model/model.h model/opening.cpp model/position.cpp
    model/recipe_model.cpp model/result_model.cpp model/scene.cpp model/session.cpp
    model/settings.cpp
    picture/histogram.cpp picture/patch.cpp picture/slice_image.cpp picture/tone.cpp
    preview/preview.cpp preview/preview_box.cpp preview/preview_history.cpp
    preview/preview_solver.cpp preview/sweep.cpp
    work/disposal.cpp work/worker.cpp
  PUBLIC limpid_job Qt6::Core
  PRIVATE limpid_sample)
set_target_properties(limpid_ui_models PROPERTIES AUTOMOC ON)

limpid_add_library(ui
  SOURCES
    panels/bindings.cpp panels/candidates_panel.cpp panels/contrast_panel.cpp
    panels/plot_panels.cpp panels/psf_panel.cpp panels/regulariser_panel.cpp
    panels/solver_panels.cpp panels/stack_panel.cpp panels/sweep_dialog.cpp
    view/camera.cpp view/canvas.cpp view/ortho_view.cpp view/pane.cpp view/projection_pane.cpp
    view/slice_gestures.cpp view/slice_marks.cpp view/slice_pane.cpp
    widgets/actions.cpp widgets/histogram_view.cpp widgets/number_inputs.cpp widgets/plot.cpp
    widgets/section.cpp widgets/theme.cpp widgets/thumbnail.cpp
    window/banner.cpp window/bars.cpp window/command_table.cpp window/file_commands.cpp
    window/help.cpp window/main_window.cpp window/welcome.cpp window/workbench.cpp
    ../resources/limpid.qrc
  PUBLIC limpid_ui_models Qt6::Widgets
  PRIVATE ${VTK_LIBRARIES})
set_target_properties(limpid_ui PROPERTIES AUTOMOC ON AUTORCC ON)
vtk_module_autoinit(TARGETS limpid_ui MODULES ${VTK_LIBRARIES})

# Widgets take long to optimise and gain nothing by it; the loops over voxels are elsewhere.
if(NOT MSVC)
  target_compile_options(limpid_ui PRIVATE $<$<CONFIG:Release>:-O1>)
  target_compile_options(limpid_ui_models PRIVATE $<$<CONFIG:Release>:-O1>)
  set_source_files_properties(picture/histogram.cpp picture/patch.cpp picture/slice_image.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()
