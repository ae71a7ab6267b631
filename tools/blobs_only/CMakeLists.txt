# Stands where the importer would, in a command for a system that has no protobuf.
vkc_add_room(vkc_blobs_only BELOW vkc_compiler)
set_target_properties(vkc_blobs_only PROPERTIES EXCLUDE_FROM_ALL ON)
target_include_directories(vkc_blobs_only PUBLIC ${PROJECT_SOURCE_DIR}/onnx ${PROJECT_SOURCE_DIR}/onnx/include)
