find_package(Qt6 REQUIRED COMPONENTS Test GLOBAL)

warpglass_tests(views_tests tests/views wg_source wg_widgets Qt6::Test)
warpglass_precompile(views_tests <QtWidgets> <QTest>)

target_sources(warpglass-bench PRIVATE bench/timeline_bench.cpp)
target_link_libraries(warpglass-bench PRIVATE wg_widgets)
