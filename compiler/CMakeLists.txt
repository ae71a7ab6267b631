vkc_add_room(vkc_compiler BELOW vkc_ops)

# FlatBuffers and xxHash are used as headers only, so an app links neither.
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated/blob)
add_custom_command(
  OUTPUT ${generated}/graph_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --gen-object-api -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/blob/graph.fbs
  DEPENDS blob/graph.fbs
  VERBATIM)
target_sources(vkc_compiler PRIVATE ${generated}/graph_generated.h)
target_include_directories(vkc_compiler_private SYSTEM INTERFACE
  ${generated} ${FLATBUFFERS_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(vkc_compiler PRIVATE VKC_VERSION="${PROJECT_VERSION}")
