# Whole programs build on all of core, and carry the stand-in runtime of app/runtime as bytes.
warpglass_room(wg_program core/program PUBLIC wg_core PRIVATE wg_runtime_image)
