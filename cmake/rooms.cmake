# Each top-level folder (a "room") is a library. Its public headers are in include/vkc/. Its private
# headers are reached through <target>_private, which also brings those of the rooms below it, so an
# include in the wrong direction does not compile.

function(vkc_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${VKC_WERROR}>:-Werror>
    # GCC 12 reports these falsely inside the standard library (GCC bugs 105329, 105562, 109442).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-free-nonheap-object>
    # These take a public class's private state, in a batched file, for something that others can see.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage -Wno-attributes>)
endfunction()

# Most of a small file's time goes on the headers and templates that it shares with its neighbours, so files are
# compiled in batches. Private names must therefore differ within a room.
function(vkc_batch_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VKC_UNITY} UNITY_BUILD_BATCH_SIZE ${VKC_UNITY_BATCH})
endfunction()

# The hot code is in the shaders, so the host side is built for size, which is also quicker to compile.
function(vkc_optimise_for_size target)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os> -ffunction-sections -fdata-sections)
endfunction()

# vkc_add_room(TARGET [BELOW room...]): builds every .cpp file under the current folder.
function(vkc_add_room target)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" BELOW)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  vkc_warnings(${target})
  vkc_batch_sources(${target})
  target_compile_features(${target} INTERFACE cxx_std_20)
  vkc_optimise_for_size(${target})
  # The public headers turn visibility back on.
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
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
