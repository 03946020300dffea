limpid_add_library(solve
  SOURCES background.cpp fft_sizes.cpp levels.cpp plan.cpp sensitivity_table.cpp workspace.cpp
  PUBLIC limpid_image)
