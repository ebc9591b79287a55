# Part of wg_core: `predict` applies the what-ifs, and they plan and run jobs.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp ${CMAKE_CURRENT_LIST_DIR}/*.h)
target_sources(wg_core PRIVATE ${sources})
warpglass_unite_by_folder(wg_core)
