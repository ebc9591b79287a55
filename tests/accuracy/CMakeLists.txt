warpglass_module(wg_scoring tests/accuracy WITHOUT accuracy_test.cpp main.cpp
  PUBLIC wg_predict wg_test_support PRIVATE nlohmann_json::nlohmann_json)

add_executable(accuracy_tests accuracy_test.cpp)
target_link_libraries(accuracy_tests PRIVATE wg_scoring GTest::gmock_main)
gtest_discover_tests(accuracy_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_executable(warpglass-accuracy EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(warpglass-accuracy PRIVATE wg_scoring)
set_target_properties(warpglass-accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
