limpid_add_test(quality EACH_DEVICE SOURCES scene.cpp LIBRARIES limpid_quality limpid_test_solving)
add_dependencies(quality_test limpid)
