# vkc_add_c_library(TARGET source...): a shared library that exports the C API's symbols and no others.
function(vkc_add_c_library target)
  add_library(${target} SHARED ${ARGN})
  vkc_warnings(${target})
  vkc_batch_sources(${target})
  vkc_optimise_for_size(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
  string(REPLACE vkc_ "" part ${target})
  add_library(vkc::${part} ALIAS ${target})
  # SOVERSION numbers the ABI, and not the release.
  set_target_properties(${target} PROPERTIES SOVERSION 1 EXPORT_NAME ${part} DEFINE_SYMBOL VKC_C_EXPORTS
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_vkc_* LINKER:-dead_strip)
  elseif(WIN32)
    # The name under which .NET looks for it.
    set_target_properties(${target} PROPERTIES PREFIX "")
  else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--gc-sections)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
vkc_add_c_library(vkc_c ${sources})
target_link_libraries(vkc_c PRIVATE vkc_compiler)
target_compile_definitions(vkc_c PRIVATE VKC_VERSION="${PROJECT_VERSION}")

if(TARGET vkc_onnx)
  vkc_add_c_library(vkc_c_onnx onnx/onnx.cpp)
  target_link_libraries(vkc_c_onnx PUBLIC vkc_c PRIVATE vkc_onnx)
endif()
