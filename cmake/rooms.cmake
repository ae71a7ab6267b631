# Each top-level folder (a "room") is a library. Its public headers are in include/vkc/. Its private
# headers are reached through <target>_private, which also brings those of the rooms below it, so an
# include in the wrong direction does not compile.

function(vkc_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${VKC_WERROR}>:-Werror>
    # GCC 12 reports these falsely inside the standard library (GCC bugs 105329, 105562, 109442).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-free-nonheap-object>)
endfunction()

# Parsing these is about a third of the time that a file takes. The lint, which does without them, finds a
# missing include.
function(vkc_precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
    <string> <variant> <vector> <fmt/core.h> ${ARGN})
endfunction()

# vkc_add_room(TARGET [BELOW room...]): builds every .cpp file under the current folder.
function(vkc_add_room target)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" BELOW)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  vkc_warnings(${target})
  vkc_precompile_headers(${target})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC include)
  endif()

  add_library(${target}_private INTERFACE)
  target_include_directories(${target}_private INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target}_private INTERFACE fmt::fmt)
  foreach(below IN LISTS room_BELOW)
    target_link_libraries(${target} PUBLIC ${below})
    target_link_libraries(${target}_private INTERFACE ${below}_private)
  endforeach()
  target_link_libraries(${target} PRIVATE ${target}_private)
endfunction()
