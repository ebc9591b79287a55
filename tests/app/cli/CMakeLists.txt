warpglass_tests(cli_tests tests/app/cli wg_cli nlohmann_json::nlohmann_json)
