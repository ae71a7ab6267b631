vkc_add_tests(bounds)
add_test(NAME bounds_instrumented CONFIGURATIONS long COMMAND vkc_bounds_tests --no-skip -tc=instrumented*)
set_tests_properties(bounds_instrumented PROPERTIES ENVIRONMENT GALLIVM_PERF=nopt)
