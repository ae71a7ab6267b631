# What can be checked here of Android and of Apple's systems.
vkc_add_tests(platforms ${SPIRV_CROSS_LIBRARY})

# A list of every kernel, so that a new one cannot be forgotten.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.comp)
set(includes "")
set(rows "")
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM name)
  string(REPLACE _ ";" words ${name})
  set(type shaders::)
  foreach(word IN LISTS words)
    string(REGEX MATCH "^(.)(.*)" word ${word})
    string(TOUPPER ${CMAKE_MATCH_1} initial)
    string(APPEND type ${initial}${CMAKE_MATCH_2})
  endforeach()
  string(APPEND includes "#include \"shaders/${name}.h\"\n")
  string(APPEND rows "{${type}::variants(), ${type}::Constants().words()},\n")
endforeach()
set(generated ${PROJECT_BINARY_DIR}/generated/platforms)
file(CONFIGURE OUTPUT ${generated}/every_kernel.h CONTENT [[
#pragma once
${includes}
namespace vkc {
inline std::vector<std::pair<std::span<const Kernel>, std::vector<std::uint32_t>>> every_kernel() {
return {${rows}};
}
}
]])
target_include_directories(vkc_platforms_tests SYSTEM PRIVATE ${generated} ${SPIRV_CROSS_INCLUDE_DIR})
