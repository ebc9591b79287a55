find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

warpglass_module(wg_test_support tests/support PUBLIC wg_base GTest::gmock)
target_compile_definitions(wg_test_support PUBLIC WARPGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
warpglass_module(wg_test_harness tests/core/harness PUBLIC wg_predict wg_test_support)

# warpglass_tests(TARGET FOLDER library...): one GoogleTest program of the *_test.cpp files under FOLDER.
# It may include the libraries, and the fixtures anywhere under tests/.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/modules/tests)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/modules/tests/tests SYMBOLIC)
function(warpglass_tests target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*_test.cpp)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/modules/tests)
  target_link_libraries(${target} PRIVATE wg_test_support GTest::gmock_main rapidcheck ${ARGN})
  # Optimising the tests' own code takes longer than it saves.
  target_compile_options(${target} PRIVATE -O0)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

# For tests that start the `warpglass` program.
function(warpglass_tests_run_the_program target)
  add_dependencies(${target} warpglass)
  target_compile_definitions(${target} PRIVATE WARPGLASS_PROGRAM="$<TARGET_FILE:warpglass>")
endfunction()

foreach(module base report ptx device compile launch import)
  warpglass_tests(${module}_tests tests/core/${module} wg_${module})
endforeach()
foreach(module address analysis sim)
  warpglass_tests(${module}_tests tests/core/${module} wg_test_harness)
endforeach()
warpglass_tests(predict_tests tests/core/predict wg_test_harness wg_cli)
warpglass_tests_run_the_program(predict_tests)

add_subdirectory(core/measure)
add_subdirectory(accuracy)
add_subdirectory(app/cli)
add_subdirectory(app/runtime)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(gpu)
if(WARPGLASS_UI)
  add_subdirectory(views)
  add_subdirectory(app/ui)
endif()
