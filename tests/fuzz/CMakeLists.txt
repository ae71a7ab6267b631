# docs/fuzzing.md describes these.

# They see the private headers of every room, and the importer's protobuf messages.
add_library(vkc_fuzz_common INTERFACE)
target_include_directories(vkc_fuzz_common INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(vkc_fuzz_common SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/onnx)
target_link_libraries(vkc_fuzz_common INTERFACE vkc_tools vkc_tools_private)

function(vkc_fuzz_settings target)
  target_link_libraries(${target} PRIVATE vkc_fuzz_common)
  vkc_warnings(${target})
endfunction()

add_library(vkc_fuzz_exercise OBJECT exercise.cpp memory_cap.cpp ../blobs/fixed_inputs.cpp)
vkc_fuzz_settings(vkc_fuzz_exercise)

add_executable(vkc_fuzz_replay replay.cpp)
vkc_fuzz_settings(vkc_fuzz_replay)
target_link_libraries(vkc_fuzz_replay PRIVATE vkc_fuzz_exercise)
add_test(NAME fuzz_findings COMMAND vkc_fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/findings)

# The rest is built only when it is asked for.
add_executable(vkc_make_blobs EXCLUDE_FROM_ALL
  ../blobs/make_blobs.cpp ../blobs/samples.cpp ../blobs/fixed_inputs.cpp ../support/example.cpp ../support/random_graph.cpp)
vkc_fuzz_settings(vkc_make_blobs)
target_compile_options(vkc_make_blobs PRIVATE -O0)

add_library(vkc_fuzz_target OBJECT EXCLUDE_FROM_ALL target.cpp)
vkc_fuzz_settings(vkc_fuzz_target)
# Only Clang with sanitizers can link these.
foreach(format IN ITEMS onnx blob npy)
  add_executable(vkc_fuzz_${format} EXCLUDE_FROM_ALL ${format}_target.cpp)
  vkc_fuzz_settings(vkc_fuzz_${format})
  target_link_libraries(vkc_fuzz_${format} PRIVATE vkc_fuzz_exercise vkc_fuzz_target)
  target_link_options(vkc_fuzz_${format} PRIVATE -fsanitize=fuzzer)
  # A mutation takes far less time than what it is tried on, and FlatBuffers unpacks lists without aligning them.
  target_compile_options(vkc_fuzz_${format} PRIVATE -O0 -fno-sanitize=alignment)
endforeach()
