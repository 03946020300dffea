limpid_add_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
