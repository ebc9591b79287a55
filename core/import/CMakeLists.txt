# The archive, since a copied program would lack the shared library.
find_library(CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
warpglass_room(wg_import core/import PUBLIC wg_report PRIVATE wg_compile ${CSV_LIBRARY})
target_link_libraries(wg_core PUBLIC wg_import)
