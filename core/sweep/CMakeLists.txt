warpglass_room(wg_sweep core/sweep PUBLIC wg_core PRIVATE nlohmann_json::nlohmann_json)
