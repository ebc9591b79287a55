warpglass_tests(import_tests tests/core/import wg_import)
