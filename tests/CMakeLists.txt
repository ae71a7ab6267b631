find_package(doctest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(vkc_test_support STATIC ${support_sources})
target_include_directories(vkc_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(vkc_test_support PUBLIC vkc_compiler vkc_compiler_private doctest::doctest)
target_compile_definitions(vkc_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
vkc_warnings(vkc_test_support)
vkc_batch_sources(vkc_test_support)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The sanitize preset loads this into Python and the shell too, which have no sanitizer's runtime.
add_library(vkc_keep_libraries MODULE leaks/keep_libraries.cpp)
target_compile_options(vkc_keep_libraries PRIVATE
  -fno-sanitize=all $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize-coverage=inline-8bit-counters,pc-table>)
target_link_options(vkc_keep_libraries PRIVATE -fno-sanitize=all)

# vkc_add_tests(FOLDER [library...]): one doctest program from FOLDER/*.cpp.
function(vkc_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(vkc_${folder}_tests ${sources})
  target_link_libraries(vkc_${folder}_tests PRIVATE vkc_test_support ${ARGN})
  # Test bodies take far longer to optimise than to run.
  target_compile_options(vkc_${folder}_tests PRIVATE -O0)
  vkc_warnings(vkc_${folder}_tests)
  vkc_batch_sources(vkc_${folder}_tests)
  add_test(NAME ${folder} COMMAND vkc_${folder}_tests)
  # So do their pipelines on lavapipe. The conformance tests run it as users do.
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT GALLIVM_PERF=nopt)
endfunction()

vkc_add_tests(builder)
vkc_add_tests(compiler)
target_sources(vkc_compiler_tests PRIVATE blobs/fixed_inputs.cpp)
target_compile_definitions(vkc_compiler_tests PRIVATE VKC_STORED_BLOBS="${CMAKE_CURRENT_SOURCE_DIR}/blobs")
vkc_add_tests(dynamic)
vkc_add_tests(images)
vkc_add_tests(kernels)
vkc_add_tests(frames)
vkc_add_tests(ops)
vkc_add_tests(runtime)
foreach(folder IN ITEMS faults threads)
  vkc_add_tests(${folder})
  target_sources(vkc_${folder}_tests PRIVATE frames/streams.cpp)
  target_compile_definitions(vkc_${folder}_tests PRIVATE VKC_SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
# Too slow for every change, so these run only with `ctest -C long`.
add_test(NAME every_call_fails CONFIGURATIONS long
  COMMAND ${CMAKE_COMMAND} -E env VKC_EVERY_CALL=1 $<TARGET_FILE:vkc_faults_tests> -tc=faults*)
add_test(NAME long_soak CONFIGURATIONS long
  COMMAND ${CMAKE_COMMAND} -E env VKC_LONG_SOAK=1 $<TARGET_FILE:vkc_faults_tests> -tc=soak*)
add_test(NAME nested_loops CONFIGURATIONS long COMMAND vkc_dynamic_tests --no-skip -tc=nested?loops?on?the?CPU*)
# What glibc caches for each thread would count as memory in use.
set_property(TEST faults long_soak APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
# The longest, so it starts first.
set_tests_properties(ops PROPERTIES COST 1000)

if(VKC_BUILD_TOOLS)
  vkc_add_tests(custom vkc_custom)
  target_compile_definitions(vkc_custom_tests PRIVATE
    VKC_GLSLC="${GLSLC}" VKC_SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  vkc_add_tests(tools vkc_tools vkc_tools_private)
  include(command_tests.cmake)
  add_subdirectory(fuzz)
  target_sources(vkc_dynamic_tests PRIVATE dynamic/imported/bounds_test.cpp onnx/onnx_writer.cpp)
  target_link_libraries(vkc_dynamic_tests PRIVATE vkc_onnx vkc_onnx_private)
  vkc_add_tests(onnx vkc_onnx vkc_onnx_private)
  target_compile_definitions(vkc_onnx_tests PRIVATE
    VKC_OPERATORS_PAGE="${PROJECT_SOURCE_DIR}/docs/operators.md"
    VKC_FRESH_OPERATORS_PAGE="${PROJECT_BINARY_DIR}/operators.md")
endif()
vkc_add_tests(random)
