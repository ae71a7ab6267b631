# The C API, and the C# bindings and the Unity plugin on top of it.

vkc_add_tests(c_api vkc::c)
target_sources(vkc_c_api_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/unity/plugin.cpp)
target_include_directories(vkc_c_api_tests PRIVATE c_api/unity)
set_source_files_properties(${PROJECT_SOURCE_DIR}/examples/unity/plugin.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

vkc_add_command_test(c_and_csharp python ${as_host} GALLIVM_PERF=nopt
  ${python} -m pytest -q tests/c_api --ignore-glob "*/test_corpus*.py")
if(EXISTS ${corpus}/models/manifest.json)
  vkc_add_command_test(c_and_csharp_on_deeplab python
    ${as_host} VKC_CORPUS=${corpus} ${python} -m pytest -q tests/c_api/test_corpus.py)
endif()
