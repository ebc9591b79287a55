find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets PrintSupport Svg GLOBAL)
find_package(QCustomPlotQt6 REQUIRED)
# QScintilla has no CMake package, and its headers lie among Qt's.
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

# These two know nothing of Qt.
warpglass_module(wg_selection views/selection PUBLIC wg_report)
warpglass_module(wg_figures views/figures PUBLIC wg_selection)

warpglass_module(wg_plot views/plot PUBLIC wg_figures Qt6::Widgets PRIVATE Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
warpglass_module(wg_source views/source PUBLIC wg_plot ${QSCINTILLA_LIBRARY})
warpglass_module(wg_widgets views/widgets PUBLIC wg_plot)
foreach(target wg_plot wg_source wg_widgets)
  warpglass_precompile(${target} <QtWidgets>)
endforeach()
