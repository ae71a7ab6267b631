find_package(Protobuf REQUIRED)

vkc_add_room(vkc_onnx BELOW vkc_compiler)
add_library(vkc::onnx ALIAS vkc_onnx)

protobuf_generate_cpp(proto_sources proto_headers file/onnx_subset.proto)
target_sources(vkc_onnx PRIVATE ${proto_sources} ${proto_headers})
target_include_directories(vkc_onnx SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vkc_onnx PRIVATE protobuf::libprotobuf-lite)
