warpglass_module(wg_calibration tests/sampling WITHOUT launches main.cpp PUBLIC wg_predict)
target_compile_definitions(wg_calibration PRIVATE WARPGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(warpglass-sampling EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(warpglass-sampling PRIVATE wg_calibration CLI11::CLI11)
set_target_properties(warpglass-sampling PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
