# Fails if a file under ROOT includes one from a later layer, or a library that its part must not
# use. Every build runs it: cmake -DROOT=. -P layers.cmake

cmake_minimum_required(VERSION 3.25)

# Each may use only itself and those before it.
# docs/development/architecture.md says what they hold.
set(layers
  core/base core/image core/sample core/camera core/device core/ops gpu core/io core/picture core/psf core/solve
  core/options core/steps core/recipe core/engine core/quality core/batch core/diagnostics
  ui app)

set(window "Q[A-Z]|Qt|vtk")
set(cuda "cuda|cufft")
set(files "tiff|blosc|zstd|zlib|lz4|pugixml|highfive|JXR")
set(barred_in_core "\"gpu/|<(${window}|${cuda})")
set(barred_in_gpu "<(${window}|${files})")
set(barred_in_ui "\"gpu/|<(${cuda}|${files})")
set(barred_in_app "\"gpu/|<(${cuda})")
set(barred_outside_gui "\"ui/|<(${window})")

file(REAL_PATH ${ROOT} ROOT)
set(allowed "")
set(unplaced "")
foreach(part core gpu ui app)
  file(GLOB_RECURSE found RELATIVE ${ROOT}
    ${ROOT}/${part}/*.h ${ROOT}/${part}/*.cpp ${ROOT}/${part}/*.cu ${ROOT}/${part}/*.cuh)
  list(APPEND unplaced ${found})
endforeach()

foreach(layer ${layers})
  list(APPEND allowed ${layer})
  list(JOIN allowed "|" earlier)
  string(REGEX REPLACE "/.*" "" part ${layer})
  set(sources ${unplaced})
  list(FILTER sources INCLUDE REGEX "^${layer}/")
  list(FILTER unplaced EXCLUDE REGEX "^${layer}/")
  foreach(source ${sources})
    set(barred "${barred_in_${part}}|<(core|gpu|ui|app)/|\"[^\"]*\\.\\./")
    if(part STREQUAL "app" AND NOT source MATCHES "^app/gui/")
      string(APPEND barred "|${barred_outside_gui}")
    endif()
    file(STRINGS ${ROOT}/${source} includes REGEX "^ *# *include")
    foreach(line ${includes})
      if(line MATCHES "${barred}" OR (line MATCHES "\"[^\"]*/" AND NOT line MATCHES "\"(${earlier})/"))
        message(SEND_ERROR "${source} runs against the layers in layers.cmake: ${line}")
      endif()
    endforeach()
  endforeach()
endforeach()

foreach(source ${unplaced})
  message(SEND_ERROR "${source} lies in no layer. Add its folder to layers.cmake.")
endforeach()
