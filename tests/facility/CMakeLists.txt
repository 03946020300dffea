foreach(name chromatic microscope picture reviewing)
  limpid_add_test(${name} LIBRARIES limpid_batch limpid_test_slides)
  add_dependencies(${name}_test limpid)
endforeach()
