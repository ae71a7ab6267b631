# vkc_add_bench_program(NAME source...): builds vkc_bench_NAME, which may see the private headers.
function(vkc_add_bench_program name)
  add_executable(vkc_bench_${name} ${ARGN})
  target_link_libraries(vkc_bench_${name} PRIVATE vkc::vkc vkc_compiler_private)
  vkc_warnings(vkc_bench_${name})
endfunction()

set(generated ${PROJECT_BINARY_DIR}/generated/bench)

vkc_add_bench_program(worker worker.cpp)

# The kernels that find the driver's limits are embedded here, and not in the library.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.comp)
set(shaders ${PROJECT_SOURCE_DIR}/shaders)
add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${generated}/kernels.cpp ${generated}/peak_copy.h ${generated}/peak_multiply_add.h
  COMMAND Python3::Interpreter ${shaders}/embed.py --glslc ${GLSLC} --spirv-opt ${SPIRV_OPT}
          --spirv-cross ${SPIRV_CROSS} --output ${generated} ${kernels}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${shaders}/embed.py ${shaders}/packing.py ${shaders}/common/grid.glsl ${kernels}
  VERBATIM)
vkc_add_bench_program(peaks peaks.cpp ${generated}/kernels.cpp ${generated}/stamp)
target_include_directories(vkc_bench_peaks SYSTEM PRIVATE ${generated})

set(tuning ${PROJECT_SOURCE_DIR}/ops/gpu/tuning.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tuning})
file(READ ${tuning} declarations)
string(REGEX MATCH "struct Tuning {.*\n};" declarations "${declarations}")
string(REGEX MATCHALL "\n  (int|bool|Storage) [a-z0-9_]+ =" fields "${declarations}")
list(TRANSFORM fields REPLACE ".* ([a-z0-9_]+) =" "TUNING_FIELD(\\1)\n")
list(JOIN fields "" fields)
file(CONFIGURE OUTPUT ${generated}/tuning_fields.inc CONTENT "${fields}")
vkc_add_bench_program(pipelines pipelines.cpp)
target_include_directories(vkc_bench_pipelines PRIVATE ${generated})

add_library(vkc_bench_statistics MODULE statistics_layer.cpp)
set_target_properties(vkc_bench_statistics PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
vkc_warnings(vkc_bench_statistics)
add_dependencies(vkc_bench_pipelines vkc_bench_statistics)

if(TARGET vkc_onnx)
  add_executable(vkc_bench_frames frames.cpp)
  target_link_libraries(vkc_bench_frames PRIVATE vkc_tools vkc_tools_private)
  vkc_warnings(vkc_bench_frames)

  vkc_add_bench_program(stages stages.cpp)
  target_link_libraries(vkc_bench_stages PRIVATE vkc::onnx)
endif()
