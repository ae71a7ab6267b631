find_package(Protobuf QUIET ${vkc_required})
if(NOT (TARGET protobuf::libprotobuf-lite AND TARGET protobuf::protoc))
  message(STATUS "Protobuf or protoc is missing, so vkc::onnx is left out")
  return()
endif()

vkc_add_room(vkc_onnx BELOW vkc_compiler)

protobuf_generate_cpp(proto_sources proto_headers file/onnx_subset.proto)
target_sources(vkc_onnx PRIVATE ${proto_sources} ${proto_headers})
target_include_directories(vkc_onnx SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vkc_onnx PRIVATE protobuf::libprotobuf-lite)
vkc_add_library(onnx ROOMS vkc_onnx LINKS protobuf::libprotobuf-lite)
