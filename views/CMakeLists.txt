find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets PrintSupport Svg GLOBAL)
find_package(QCustomPlotQt6 REQUIRED)

warpglass_room(wg_views views PUBLIC wg_report Qt6::Widgets PRIVATE Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

# QScintilla has no CMake package, and its headers lie among Qt's.
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
target_link_libraries(wg_views PUBLIC ${QSCINTILLA_LIBRARY})
