# A library, so that the tests drive the same window that the program shows.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(wg_ui STATIC ${sources})
warpglass_unite_by_folder(wg_ui)
target_link_libraries(wg_ui PUBLIC wg_measure wg_program wg_sweep wg_views)
target_compile_definitions(wg_ui PRIVATE QT_NO_KEYWORDS) # the core has members named `slots`

add_executable(warpglass-ui main.cpp)
target_link_libraries(warpglass-ui PRIVATE wg_ui)
add_dependencies(warpglass-ui warpglass) # it measures through that program
target_compile_definitions(warpglass-ui PRIVATE
  WARPGLASS_VERSION="${PROJECT_VERSION}" WARPGLASS_EXAMPLES="${PROJECT_SOURCE_DIR}/resources/examples")
set_target_properties(warpglass-ui PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
