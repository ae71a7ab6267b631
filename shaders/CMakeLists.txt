# Compiles every variant of every kernel to SPIR-V, and generates the C++ that embeds and describes them.
find_program(GLSLC glslc REQUIRED)
find_program(SPIRV_OPT spirv-opt REQUIRED)
find_program(SPIRV_CROSS spirv-cross REQUIRED)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.comp)
file(GLOB_RECURSE includes CONFIGURE_DEPENDS *.glsl)
set(generated ${PROJECT_BINARY_DIR}/generated/shaders)

set(headers ${kernels})
list(TRANSFORM headers REPLACE ".*/(.+)\\.comp$" "${generated}/\\1.h")

add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${headers} ${generated}/kernels.cpp ${generated}/opcodes.h
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/embed.py --glslc ${GLSLC} --spirv-opt ${SPIRV_OPT}
          --spirv-cross ${SPIRV_CROSS} --output ${generated} ${kernels}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS embed.py cooperative.py packing.py ${kernels} ${includes}
  COMMENT "Compiling shaders"
  VERBATIM)

add_library(vkc_shaders STATIC ${generated}/kernels.cpp ${generated}/stamp)
target_include_directories(vkc_shaders SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
set_target_properties(vkc_shaders PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(vkc_shaders PRIVATE vkc_runtime_private)
