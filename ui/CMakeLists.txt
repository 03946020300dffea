find_package(Qt6 REQUIRED COMPONENTS Core GLOBAL)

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
