# vkc_embed_glsl(TARGET file...): compiles shaders at build time. The target can then include "glsl.h", where
# NAME.STAGE is the array glsl::NAME_STAGE. They may include files from shaders/.
function(vkc_embed_glsl target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_glsl)
  set(arrays "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(words ${folder}/${name}.inc)
    add_custom_command(
      OUTPUT ${words}
      COMMAND ${GLSLC} --target-env=vulkan1.1 -O -Werror -mfmt=c -I ${PROJECT_SOURCE_DIR}/shaders
              -MD -MF ${words}.d -o ${words} ${source}
      DEPENDS ${source}
      DEPFILE ${words}.d
      VERBATIM)
    target_sources(${target} PRIVATE ${words})
    string(APPEND arrays "inline constexpr std::uint32_t ${name}[] =\n#include \"${name}.inc\"\n;\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/glsl.h CONTENT "#pragma once\n#include <cstdint>\nnamespace glsl {\n${arrays}}\n")
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
