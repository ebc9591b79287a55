warpglass_tests(ui_tests tests/app/ui wg_ui Qt6::Test)
target_compile_definitions(ui_tests PRIVATE WARPGLASS_UI="$<TARGET_FILE:warpglass-ui>")
warpglass_precompile(ui_tests <QtWidgets> <QTest>)
add_dependencies(ui_tests warpglass-ui)

target_sources(warpglass-bench PRIVATE bench/arrays_bench.cpp bench/stall_bench.cpp)
target_link_libraries(warpglass-bench PRIVATE wg_ui)
