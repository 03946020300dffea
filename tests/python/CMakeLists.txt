if(NOT LIMPID_PYTHON)
  return()
endif()

# pytest gives 5 when a whole file is skipped.
function(limpid_add_pytest name)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND sh -c [[test -x "$0" || exit 5; exec "$0" -B -m pytest "$@"]] ${LIMPID_PEER_PYTHON} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;LIMPID=$<TARGET_FILE:limpid>;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
endfunction()

limpid_add_pytest(python --ignore gpu_test.py --ignore napari_test.py)
limpid_add_pytest(python_cuda gpu_test.py)
limpid_add_pytest(napari napari_test.py)
set_tests_properties(napari PROPERTIES LABELS display RESOURCE_LOCK display COST 100)
set_tests_properties(python PROPERTIES COST 100)
